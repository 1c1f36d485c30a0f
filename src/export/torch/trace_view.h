#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "export/exporter.h"
#include "export/timeline/json_trace.h"
#include "export/torch/operator_tree.h"

namespace aclprof::torch_npu {

// trace_view.json: the timeline of a capture. It also notes the kernels
// that the timeline's arrows end at, which is how torch_npu finds them.
class TraceView final : public JsonTrace {
 public:
  TraceView(const ExportTarget& target, const Settings& settings);

  void AddProcess(const TraceProcess& process) override;
  void AddSlice(const TraceLane& lane, const TraceSlice& slice) override;

  // The process and the lanes of PyTorch's side.
  void AddThreads(const Framework& framework);
  // After the capture's last event.
  std::vector<Kernel> TakeKernels();

 private:
  const ExportTarget& target_;
  const bool draws_calls_;
  std::optional<uint32_t> calls_pid_;
  absl::flat_hash_map<uint64_t, int64_t> launches_;  // When each arrow starts.
  std::vector<Kernel> kernels_;
  std::vector<uint64_t> kernel_flows_;
};

}  // namespace aclprof::torch_npu
