#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "records/sample.h"

namespace aclprof::report {

// What one device's samples say of its memory. What was not sampled is empty.
class DeviceMemory {
 public:
  // Whether Add makes use of it.
  static bool Takes(Series series);
  void Add(const Sample& sample);

  std::optional<uint64_t> application_peak_bytes() const { return application_peak_; }
  std::optional<uint64_t> device_peak_bytes() const { return device_peak_; }
  // The mean bytes per second of kHbmRead or kHbmWrite, summed over the stacks.
  std::optional<double> HbmRate(Series series) const;
  // The most bytes a second that were read and written in one interval, or 0.
  double highest_hbm_rate() const { return highest_hbm_rate_; }

 private:
  struct Traffic {
    double bytes = 0;
    double seconds = 0;
    double latest_rate = 0;
  };

  std::optional<uint64_t> application_peak_;
  std::optional<uint64_t> device_peak_;
  std::map<std::pair<Series, uint32_t>, Traffic> stacks_;
  double highest_hbm_rate_ = 0;
};

}  // namespace aclprof::report
