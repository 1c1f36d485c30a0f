#pragma once

#include <vector>

#include "export/csv/csv_table.h"
#include "export/schema/torch.h"

namespace aclprof::torch_npu {

// memory_record, operator_memory and npu_module_mem, from PyTorch's allocator and from CANN's.
class MemoryTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

  void OnSample(const Sample& sample) override;
  void OnAllocation(const Allocation& block) override;
  // After the capture's last event.
  void AddFramework(const Framework& framework, const OperatorTree& tree);

 private:
  using Event = Framework::MemoryEvent;

  uint32_t DeviceOf(const Event& event) const;
  void AddRecords(const std::vector<Event>& events);
  void AddBlocks(const Framework& framework, const OperatorTree& tree);

  CsvTable<schema::kTorchMemoryRecords> records_{*this};
  CsvTable<schema::kTorchOperatorMemory> blocks_{*this};
  CsvTable<schema::kTorchModuleMemory> modules_{*this};
  std::vector<std::pair<schema::MemoryTotals, uint32_t>> cann_totals_;  // With the device.
};

}  // namespace aclprof::torch_npu
