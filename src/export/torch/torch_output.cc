// ASCEND_PROFILER_OUTPUT, as torch_npu's own analysis writes it.
#include "export/csv/csv_tables.h"
#include "export/formats.h"
#include "export/timeline/timeline_file.h"
#include "export/torch/framework_trace.h"
#include "export/torch/kernel_tables.h"
#include "export/torch/memory_tables.h"
#include "input/event_router.h"

namespace aclprof::torch_npu {
namespace {

ExportTarget WithPlainNames(ExportTarget target, std::vector<std::string> tables = {}) {
  target.stamp.clear();
  target.tables = std::move(tables);
  return target;
}

// Those of msprof that torch_npu passes on as they are.
std::vector<std::string> CopiedTables(const Settings& settings) {
  std::vector<std::string> tables = {"none"};  // An empty list would stand for all.
  if (settings.level >= 0) tables.emplace_back("task_time");
  if (settings.level >= 1) tables.insert(tables.end(), {"op_statistic", "api_statistic"});
  if (settings.level >= 2) tables.emplace_back("aicpu");
  if (settings.l2_cache) tables.emplace_back("l2_cache");
  if (settings.network) tables.insert(tables.end(), {"nic", "roce"});
  if (settings.interconnect) tables.insert(tables.end(), {"pcie", "hccs"});
  return tables;
}

class TorchOutput final : public CsvGroup {
 public:
  TorchOutput(std::unique_ptr<ExportTarget> target, Framework framework)
      : CsvGroup(*target), own_target_(std::move(target)), framework_(std::move(framework)) {
    auto view = std::make_unique<TraceView>(target_, framework_.settings);
    view_ = view.get();
    view_->AddThreads(framework_);
    framework_trace_.emplace(*view_, target_);
    parts_.push_back(timeline_.emplace(std::move(view), /*several=*/false).Add(target_));
    for (CsvGroupMaker* make : {MakeEventTables, MakeStatisticTables, MakeSampleTables}) {
      parts_.push_back(make(copied_));
    }
    for (const auto& part : parts_) router_.Add(*part);
    router_.Add(kernels_);
    router_.Add(memory_);
    drawing_ =
        std::async(std::launch::async, [this] { framework_trace_->AddFramework(framework_); });
  }

  EventSink& sink() override { return router_; }

  absl::Status Close() override {
    std::vector<Kernel> kernels = view_->TakeKernels();
    const OperatorTree tree(framework_, kernels);
    std::future<absl::Status> tables =
        std::async(std::launch::async, [&] { return AddTables(tree); });
    drawing_.get();
    framework_trace_->AddArrows(framework_, kernels);
    absl::Status status = framework_trace_->Close();
    status.Update(timeline_->Close());
    status.Update(tables.get());
    return status;
  }

 private:
  absl::Status AddTables(const OperatorTree& tree) {
    for (size_t i = 0; i < framework_.ops.size(); ++i) {
      const Framework::Op& op = framework_.ops[i];
      if (op.step()) continue;
      operators_.Add(op, tree.nodes()[i], WithLineBreaks(op.input_shapes),
                     WithLineBreaks(op.call_stack));
    }
    kernels_.AddSteps(framework_, tree);
    memory_.AddFramework(framework_, tree);
    absl::Status status = CsvGroup::Close();
    status.Update(kernels_.Close());
    status.Update(memory_.Close());
    for (const auto& part : parts_) status.Update(part->Close());
    std::error_code absent;
    std::filesystem::rename(target_.directory / "aicpu.csv",
                            target_.directory / "data_preprocess.csv", absent);
    return status;
  }

  const std::unique_ptr<ExportTarget> own_target_;
  const Framework framework_;
  const ExportTarget copied_ = WithPlainNames(target_, CopiedTables(framework_.settings));
  std::optional<TimelineFile> timeline_;
  TraceView* view_;
  std::optional<FrameworkTrace> framework_trace_;
  Exporters parts_;
  KernelTables kernels_{target_, framework_.settings};
  MemoryTables memory_{target_};
  CsvTable<schema::kTorchOperators> operators_{*this};
  EventRouter router_;
  std::future<void> drawing_;  // Last, so that it ends first.
};

}  // namespace
}  // namespace aclprof::torch_npu

namespace aclprof {

std::unique_ptr<Exporter> MakeTorchOutput(const ExportTarget& target,
                                          torch_npu::Framework framework) {
  return std::make_unique<torch_npu::TorchOutput>(
      std::make_unique<ExportTarget>(torch_npu::WithPlainNames(target)), std::move(framework));
}

}  // namespace aclprof
