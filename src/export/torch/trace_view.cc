#include "export/torch/trace_view.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof::torch_npu {

TraceView::TraceView(const ExportTarget& target, const Settings& settings)
    : JsonTrace(target.directory / "trace_view.json"),
      target_(target),
      draws_calls_(settings.level != 0) {}

void TraceView::AddProcess(const TraceProcess& process) {
  if (process.name == "CANN") calls_pid_ = process.pid;
  JsonTrace::AddProcess(process);
}

void TraceView::AddSlice(const TraceLane& lane, const TraceSlice& slice) {
  const TraceFlow& flow = slice.flow;
  if (draws_calls_ || lane.pid != calls_pid_) {
    JsonTrace::AddSlice(lane, slice);
  } else {
    AddFlow(flow, lane, slice.start_ns);
  }
  if (flow.kind != TraceFlow::Kind::kLaunch) return;
  const auto host = [&](int64_t unix_ns) { return ElapsedNs(target_.capture.epoch_ns, unix_ns); };
  if (flow.starts) return void(launches_.try_emplace(flow.id, host(slice.start_ns)));
  if (flow.origin) launches_[flow.id] = host(flow.origin->time_ns);
  const bool on_ai_core = std::ranges::any_of(slice.args, [](const TraceArg& arg) {
    return arg.key == "Task Type" && arg.value == TraceArg::Value("AI_CORE");
  });
  kernels_.push_back({0, host(slice.start_ns), host(slice.end_ns), lane, on_ai_core});
  kernel_flows_.push_back(flow.id);
}

std::vector<Kernel> TraceView::TakeKernels() {
  size_t kept = 0;
  for (size_t i = 0; i < kernels_.size(); ++i) {
    const auto launch = launches_.find(kernel_flows_[i]);
    if (launch == launches_.end()) continue;
    kernels_[i].launch_ns = launch->second;
    kernels_[kept++] = kernels_[i];
  }
  kernels_.resize(kept);
  return std::move(kernels_);
}

// The queue's threads come last.
void TraceView::AddThreads(const Framework& framework) {
  std::map<uint32_t, bool> dequeues;  // By thread.
  uint32_t pid = 0;
  const auto add = [&](const auto& spans, bool of_queue) {
    std::optional<uint32_t> last;
    for (const Framework::Span& span : spans) {
      if (std::exchange(last, span.thread) != span.thread) dequeues[span.thread] = of_queue;
      pid = span.pid;
    }
  };
  add(framework.python_calls, false);
  add(framework.ops, false);
  add(framework.dequeues, true);
  add(framework.enqueues, false);
  if (dequeues.empty() && framework.collections.empty()) return;
  JsonTrace::AddProcess({pid, "Python", "CPU", 0});
  for (const auto& [thread, of_queue] : dequeues) {
    AddLane({pid, thread, of_queue ? dequeues.rbegin()->first + 1 : thread},
            absl::StrCat("Thread ", thread));
  }
}

}  // namespace aclprof::torch_npu
