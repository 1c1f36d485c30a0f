// What can be counted on a device, by name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "records/metrics.h"
#include "runtime/engine/engine.h"

namespace aclprof {

struct CounterMetric {
  std::string name;  // Its column's, without the unit.
  std::string unit;
  MetricColumn column;
};

// One group on one device.
struct CounterCatalog {
  DeviceInfo device;
  std::vector<CounterMetric>
      metrics;  // The columns of total_metrics, and then the count of losses.

  size_t losses() const { return metrics.size() - 1; }
};

// A metric, and where it is counted.
struct CounterChoice {
  const CounterCatalog* catalog;
  size_t metric;
  std::optional<uint32_t> core;  // Of the metric's kind of core. Without one, all of them.

  const MetricColumn& column() const { return catalog->metrics[metric].column; }
};

absl::StatusOr<CounterCatalog> MakeCounterCatalog(Engine& engine, uint32_t user_id,
                                                  const MetricRequest& request);

// `period_ns` if that is not 0, else METRICS_SAMPLING_PERIOD if that is set, else `default_ms`.
absl::StatusOr<uint32_t> SamplingPeriodMs(uint64_t period_ns, uint32_t default_ms);

struct CounterName {
  std::string metric;
  uint32_t device = 0;
  std::optional<uint32_t> core;
};

// NAME[:device=N][:core=M]
absl::StatusOr<CounterName> ParseCounterName(absl::string_view text);
absl::StatusOr<CounterChoice> ChooseCounter(const CounterCatalog& catalog, const CounterName& name);

}  // namespace aclprof
