#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "export/exporter.h"
#include "export/timeline/json_trace.h"
#include "export/torch/operator_tree.h"

namespace aclprof::torch_npu {

// trace_view.json: the timeline of a capture, with PyTorch's side added. It also notes the kernels
// that the timeline's arrows end at, which is how torch_npu finds them.
class TraceView final : public JsonTrace {
 public:
  TraceView(const ExportTarget& target, const Settings& settings);

  void AddProcess(const TraceProcess& process) override;
  void AddSlice(const TraceLane& lane, const TraceSlice& slice) override;

  // These follow the capture's last event.
  std::vector<Kernel> TakeKernels();
  void AddFramework(const Framework& framework);
  void AddArrows(const Framework& framework, std::span<const Kernel> kernels);

 private:
  static TraceLane LaneOf(const Framework::Span& span) { return {span.pid, span.thread, 0}; }

  void AddSpan(std::string_view name, const Framework::Span& span, std::string_view category,
               std::span<const TraceArg> args);
  void AddArrowEnd(std::string_view fields, uint64_t id, const TraceLane& lane, int64_t host_ns);
  void AddOperator(const Framework::Op& op);
  void AddQueue(const Framework& framework);
  void AddBackwardArrows(const Framework& framework);
  void AddThreads(const Framework& framework);
  void AddCollections(const Framework& framework);

  const ExportTarget& target_;
  const bool draws_calls_;
  std::optional<uint32_t> calls_pid_;
  absl::flat_hash_map<uint64_t, int64_t> launches_;  // When each arrow starts.
  std::vector<Kernel> kernels_;
  std::vector<uint64_t> kernel_flows_;
  TextBuffer name_;
};

// A list such as "2,3;4" as torch_npu shows it, with a line break after each semicolon.
std::string WithLineBreaks(std::string_view list);

}  // namespace aclprof::torch_npu
