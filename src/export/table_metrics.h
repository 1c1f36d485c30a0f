#pragma once

#include <span>
#include <vector>

#include "records/metrics.h"

namespace aclprof {

// The metric columns of a device's tasks. The vendor computes bandwidths and cube utilization at
// the rated frequency, whatever the cores ran at, and the tables of its captures keep to that.
class TableMetrics {
 public:
  explicit TableMetrics(const DeviceInfo& device)
      : evaluator_(device.task_metrics), rated_mhz_(device.collected ? device.core_mhz : 0) {}

  const std::vector<MetricColumn>& columns() const { return evaluator_.columns(); }

  void Evaluate(const TaskCounters& counters, double duration_ns, std::span<double> values) const {
    evaluator_.Evaluate(counters, duration_ns, values);
    if (rated_mhz_ == 0 || counters.mhz == 0 || counters.mhz == rated_mhz_) return;
    const double speed = static_cast<double>(counters.mhz) / rated_mhz_;
    for (size_t i = 0; i < values.size(); ++i) {
      if (columns()[i].unit == MetricUnit::kPercent) values[i] *= speed;
      if (columns()[i].unit == MetricUnit::kGigabytesPerSecond) values[i] /= speed;
    }
  }

 private:
  MetricEvaluator evaluator_;
  uint32_t rated_mhz_;  // 0 for a capture of our own.
};

}  // namespace aclprof
