#include "ascend/chips.h"

#include "ascend/metric_groups.h"
#include "records/names.h"

namespace aclprof {

std::string_view ChipName(driver::Chip chip) {
  static constexpr std::string_view kNames[] = {"", "910A", "", "", "310P", "910B"};
  return NameAt(kNames, static_cast<uint32_t>(chip));
}

uint32_t DdrBytesPerCount(driver::Chip chip) { return chip <= driver::Chip::k310P ? 32 : 16; }

DeviceInfo WithChipFacts(DeviceInfo device) {
  device.has_contexts = device.chip == driver::Chip::k910B;
  device.has_frequency_curve = device.has_contexts;
  device.pcie_is_cumulative = device.has_contexts;
  device.task_metrics = TaskMetricsOf(device);
  device.total_metrics = TotalMetricsOf(device);
  return device;
}

}  // namespace aclprof
