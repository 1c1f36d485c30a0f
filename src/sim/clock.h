#pragma once

#include <cstdint>
#include <ctime>

namespace aclprof::sim {

// A duration, or a time on CLOCK_MONOTONIC_RAW.
using Nanos = int64_t;

inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kNever = INT64_MAX;

inline Nanos HostNow() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

inline uint64_t CpuCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return HostNow();
#endif
}

// A device's system counter, which is exactly linear in host time.
struct DeviceClock {
  uint64_t origin;
  int64_t khz;
  int64_t drift_ppm;

  uint64_t Ticks(Nanos time) const {
    const __int128 scaled = static_cast<__int128>(time) * (khz * (1'000'000 + drift_ppm));
    return origin + static_cast<uint64_t>(scaled / 1'000'000'000'000);
  }
};

}  // namespace aclprof::sim
