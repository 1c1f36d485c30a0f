#pragma once

#include <cstdint>

#include "base/clock.h"

namespace aclprof::sim {

// A duration, or a time on CLOCK_MONOTONIC_RAW.
using Nanos = int64_t;

inline constexpr Nanos kNever = INT64_MAX;

// A device's system counter and its monotonic clock, which are exactly linear in host time.
struct DeviceClock {
  uint64_t origin;
  int64_t khz;
  int64_t drift_ppm;

  uint64_t Ticks(Nanos time) const {
    const __int128 scaled = static_cast<__int128>(time) * (khz * (1'000'000 + drift_ppm));
    return origin + static_cast<uint64_t>(scaled / 1'000'000'000'000);
  }

  // It drifts with the counter, from an origin of its own.
  Nanos MonotonicNs(Nanos time) const {
    constexpr Nanos kUptime = 754 * kSecond;
    const __int128 drift = static_cast<__int128>(time) * drift_ppm / 1'000'000;
    return kUptime + static_cast<Nanos>(origin % kSecond) + time + static_cast<Nanos>(drift);
  }
};

}  // namespace aclprof::sim
