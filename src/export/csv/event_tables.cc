// The tables that have a row for each event of some kind.
#include <map>

#include "export/csv/csv_tables.h"
#include "export/schema/memory.h"
#include "export/schema/ranges.h"
#include "export/schema/tasks.h"

namespace aclprof {
namespace {

class EventTables final : public CsvGroup {
 public:
  using CsvGroup::CsvGroup;

  void OnTask(const Task& task) override {
    times_.AddByDevice(task.device, task);
    if (task.l2) l2_.AddByDevice(task.device, task, *task.l2);
    if (task.aicpu) aicpu_.AddByDevice(task.device, task, *task.aicpu);
  }

  void OnUserRange(const UserRange& range) override {
    ranges_.AddSorted({range.start_ns, range.depth}, range, target_.capture.pid);
  }

  void OnModelName(uint32_t model, std::string_view name) override { model_names_[model] = name; }
  void OnFusion(const Fusion& fusion) override { fusions_.Add(fusion, model_names_[fusion.model]); }

  void OnAllocation(const Allocation& block) override {
    blocks_.AddSorted({block.device, block.allocated ? block.allocated->host_ns : INT64_MIN}, block,
                      target_.for_torch_npu);
    for (const auto& moment : {block.allocated, block.released}) {
      if (moment) totals_.AddSorted({block.device, moment->host_ns}, block.device, *moment);
    }
  }

 private:
  CsvTable<schema::kTaskTime> times_{*this};
  CsvTable<schema::kL2Cache> l2_{*this};
  CsvTable<schema::kAicpu> aicpu_{*this};
  CsvTable<schema::kMsprofTx> ranges_{*this};
  CsvTable<schema::kFusionOp> fusions_{*this};
  CsvTable<schema::kOperatorMemory> blocks_{*this};
  CsvTable<schema::kMemoryRecord> totals_{*this};
  std::map<uint32_t, std::string> model_names_;
};

}  // namespace

std::unique_ptr<CsvGroup> MakeEventTables(const ExportTarget& target) {
  return std::make_unique<EventTables>(target);
}

}  // namespace aclprof
