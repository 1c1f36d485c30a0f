#pragma once

#include <vector>

#include "export/csv/summary_rows.h"
#include "export/schema/steps.h"
#include "export/schema/torch.h"

namespace aclprof::torch_npu {

// kernel_details and step_trace_time. Their rows are held until the steps are known.
class KernelTables final : public SummaryRows {
 public:
  KernelTables(const ExportTarget& target, const Settings& settings);

  void OnCollective(const Collective& collective) override;
  void OnOverlap(const OverlapInterval& interval) override { intervals_.push_back(interval); }
  // After the capture's last event.
  void AddSteps(const Framework& framework, const OperatorTree& tree);

 private:
  struct Row {
    uint32_t device;
    int64_t start_ns;
    size_t offset;  // In `text_`.
    size_t bytes;
  };

  void Write(const schema::OperatorRun& run, const schema::RunContext& context) override;
  void AddKernels(const OperatorTree& tree);
  void AddStepTimes(const Framework& framework, const OperatorTree& tree);

  // These are the writing core's.
  const Settings settings_;
  CsvTable<schema::kTorchKernels> kernels_{*this};
  schema::ColumnList columns_;
  std::vector<Row> rows_;
  TextBuffer text_;

  alignas(64) CsvTable<schema::kStepTraceTime> times_{*this};
  std::vector<OverlapInterval> intervals_;
  std::vector<OverlapInterval> receives_;
};

}  // namespace aclprof::torch_npu
