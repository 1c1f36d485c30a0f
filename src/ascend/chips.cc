#include "ascend/chips.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ascend/metric_groups.h"
#include "base/text.h"

namespace aclprof {

std::string KnownChips() {
  return absl::StrJoin(kChips, ", ", [](std::string* out, const ChipFacts& chip) {
    absl::StrAppend(out, Absl(chip.name), " (", static_cast<uint32_t>(chip.id), ")");
  });
}

DeviceInfo WithChipFacts(DeviceInfo device) {
  const ChipFacts& chip = FactsOf(device.chip);
  device.has_contexts = chip.has_stars();
  device.has_frequency_curve = chip.has_frequency_curve;
  device.pcie_is_cumulative = chip.samples.pcie_accumulates;
  device.task_metrics = TaskMetricsOf(device);
  device.total_metrics = TotalMetricsOf(device);
  return device;
}

}  // namespace aclprof
