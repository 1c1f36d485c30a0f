// AI Core metric groups: the events that each one counts, and the columns computed from them.
#pragma once

#include "absl/status/statusor.h"
#include "ascend/chips.h"
#include "records/record_sink.h"

namespace aclprof {

struct MetricGroup {
  static constexpr uint32_t kCustom = 0xFE;
  uint32_t value = 0;  // As aclprofAicoreMetrics, or kCustom.
  std::string name;
  std::vector<uint16_t> cube_events;
  std::vector<uint16_t> vector_events;  // Empty on a chip without vector cores of its own.
};

std::vector<MetricGroup> MetricGroupsOf(driver::Chip chip);

// Both fail, and list what there is, if the chip lacks the group. A name is matched in any letter
// case, and can also be "Custom:" followed by up to eight hexadecimal events and commas.
absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, uint32_t value);
absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, std::string_view name);

// The events that a side's CoreCounters hold, in order. A core can count more than those have room
// for, but no group shows more on one side.
std::vector<uint16_t> KeptEvents(const DeviceInfo& device, CoreSide side);

// As DeviceInfo::task_metrics and total_metrics.
MetricEvaluator TaskMetricsOf(const DeviceInfo& device);
MetricEvaluator TotalMetricsOf(const DeviceInfo& device);

L2Counters DecodeL2(const L2Events& events, const std::array<uint64_t, 8>& slots);

}  // namespace aclprof
