#pragma once

#include "export/torch/trace_view.h"

namespace aclprof::torch_npu {

// Adds PyTorch's side to trace_view.json, while another thread adds the capture's.
class FrameworkTrace final : public JsonTrace {
 public:
  // After the view's AddThreads.
  FrameworkTrace(TraceView& view, const ExportTarget& target) : JsonTrace(&view), target_(target) {}

  void AddFramework(const Framework& framework);
  void AddArrows(const Framework& framework, std::span<const Kernel> kernels);
  absl::Status Close() override { return CloseBranch(); }

 private:
  static TraceLane LaneOf(const Framework::Span& span) { return {span.pid, span.thread, 0}; }

  void AddSpan(std::string_view name, const Framework::Span& span, std::string_view category,
               std::span<const TraceArg> args);
  void AddArrowEnd(std::string_view fields, uint64_t id, const TraceLane& lane, int64_t host_ns);
  void AddOperator(const Framework::Op& op);
  void AddQueue(const Framework& framework);
  void AddBackwardArrows(const Framework& framework);
  void AddCollections(const Framework& framework);

  const ExportTarget& target_;
  TextBuffer name_;
};

// A list such as "2,3;4" as torch_npu shows it, with a line break after each semicolon.
std::string WithLineBreaks(std::string_view list);

}  // namespace aclprof::torch_npu
