#include "report/device_memory.h"

#include <algorithm>

namespace aclprof::report {

bool DeviceMemory::Takes(Series series) {
  return series == Series::kApplicationMemory || series == Series::kDeviceMemory ||
         series == Series::kHbmRead || series == Series::kHbmWrite;
}

void DeviceMemory::Add(const Sample& sample) {
  if (sample.series == Series::kApplicationMemory || sample.series == Series::kDeviceMemory) {
    auto& peak = sample.series == Series::kDeviceMemory ? device_peak_ : application_peak_;
    const double bytes = sample.values[Sample::kDdrBytes] + sample.values[Sample::kHbmBytes];
    // A damaged record can hold any number.
    peak = std::max(peak.value_or(0), static_cast<uint64_t>(std::clamp(bytes, 0.0, 1e18)));
  } else if (sample.interval_ns > 0) {
    Traffic& stack = stacks_[{sample.series, sample.instance}];
    stack.bytes += sample.values[0];
    stack.seconds += static_cast<double>(sample.interval_ns) / 1e9;
    stack.latest_rate = sample.PerSecond();
    // A reading ends with the writes of the last stack.
    if (&stack != &stacks_.rbegin()->second) return;
    double rate = 0;
    for (const auto& [key, other] : stacks_) rate += other.latest_rate;
    highest_hbm_rate_ = std::max(highest_hbm_rate_, rate);
  }
}

std::optional<double> DeviceMemory::HbmRate(Series series) const {
  std::optional<double> rate;
  for (const auto& [key, stack] : stacks_) {
    if (key.first == series) rate = rate.value_or(0) + stack.bytes / stack.seconds;
  }
  return rate;
}

}  // namespace aclprof::report
