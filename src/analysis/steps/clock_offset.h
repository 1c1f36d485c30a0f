#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "analysis/events.h"

namespace aclprof {

// How far one device's times lie before the host's, judged by tasks that start before their launch.
//
// It is the least offset that restores cause and effect, and it changes slowly: no task is moved by
// itself. Tasks are observed some time before they are asked about, so it can rise in good time.
class ClockOffset {
 public:
  void Observe(const Task& task) {
    const int64_t passed_ns = std::max<int64_t>(task.start_ns - observed_ns_, 0);
    observed_ns_ += passed_ns;
    needed_ns_ = std::max(needed_ns_ - kMaxDrift * static_cast<double>(passed_ns),
                          static_cast<double>(task.lead_ns()));
  }

  // Ask in order of time.
  int64_t At(int64_t device_ns) {
    if (asked_ns_) {
      const double step =
          kMaxSlew * static_cast<double>(std::max<int64_t>(device_ns - *asked_ns_, 0));
      offset_ns_ = std::clamp(needed_ns_, offset_ns_ - step, offset_ns_ + step);
    } else {
      offset_ns_ = needed_ns_;
    }
    asked_ns_ = device_ns;
    return static_cast<int64_t>(offset_ns_);
  }

 private:
  // Crystals differ by less, so evidence of an offset fades no faster than the offset can.
  static constexpr double kMaxDrift = 50e-6;
  static constexpr double kMaxSlew = 1e-3;

  int64_t observed_ns_ = INT64_MIN / 2;
  double needed_ns_ = 0;
  std::optional<int64_t> asked_ns_;
  double offset_ns_ = 0;
};

}  // namespace aclprof
