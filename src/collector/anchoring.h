// How and when another clock is compared with the host's. Both clocks are passed in, so a test can
// run an hour of drift in a moment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "base/clock.h"
#include "records/record_sink.h"

namespace aclprof {

// Reads the counter between two reads of the host's clock, several times, and keeps the narrowest.
inline std::optional<ClockAnchor> TakeAnchor(
    uint32_t clock, double nominal_hz, absl::FunctionRef<int64_t()> host_ns,
    absl::FunctionRef<std::optional<uint64_t>()> read_counter) {
  constexpr int kTries = 5;
  std::optional<ClockAnchor> best;
  for (int i = 0; i < kTries; ++i) {
    const int64_t before = host_ns();
    const std::optional<uint64_t> ticks = read_counter();
    const int64_t half = (host_ns() - before) / 2;
    if (ticks && half <= (best ? best->error_ns : UINT32_MAX)) {
      best = ClockAnchor{clock, static_cast<uint32_t>(half), *ticks, before + half, nominal_hz};
    }
  }
  return best;
}

// Anchors come quickly at first, while the clock's true rate is unknown, and then once a second.
class AnchorSchedule {
 public:
  int64_t due_ns() const { return due_ns_; }

  void Taken(int64_t now_ns) {
    due_ns_ = now_ns + interval_ns_;
    interval_ns_ = std::min(2 * interval_ns_, kSecond);
  }

 private:
  int64_t due_ns_ = 0;
  int64_t interval_ns_ = 10 * kMillisecond;
};

}  // namespace aclprof
