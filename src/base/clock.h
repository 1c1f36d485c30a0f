// The host's two clocks: the one that results are given in, and the cheap one that stamps read.
#pragma once

#include <cstdint>
#include <ctime>

namespace aclprof {

inline constexpr int64_t kMicrosecond = 1'000;
inline constexpr int64_t kMillisecond = 1'000'000;
inline constexpr int64_t kSecond = 1'000'000'000;

inline int64_t ClockNs(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

inline int64_t HostNs() { return ClockNs(CLOCK_MONOTONIC_RAW); }

// Unfenced: a fence would double the cost, to remove an error of a few instructions.
inline uint64_t CpuCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
#error "aclprof supports x86-64 and AArch64"
#endif
}

}  // namespace aclprof
