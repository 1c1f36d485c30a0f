#include "analysis/steps/cpu_tasks.h"

#include "records/packed_tensors.h"

namespace aclprof {

void CpuTasks::Begin(const UserRange& range) {
  Stack& stack = stacks_[range.thread];
  if (stack.frames.empty()) {
    stack.laid_ns = range.start_ns;
  } else {
    Frame& outer = stack.frames.back();
    ++outer.calls;
    if (const auto waiting = std::exchange(outer.namesake, {})) Lay(range.thread, stack, *waiting);
  }
  stack.frames.push_back({StringId(range.label.message)});
}

void CpuTasks::End(const UserRange& range) {
  Stack& stack = stacks_.at(range.thread);
  const Frame frame = std::move(stack.frames.back());
  stack.frames.pop_back();
  const int64_t total_ns = range.end_ns - range.start_ns;
  Run run{
      range.label.payload == 1 && !range.open ? Describe(frame.name, range) : nullptr,
      std::max<int64_t>(total_ns - frame.inner_ns, 0) + (frame.namesake ? frame.namesake->ns : 0)};
  if (stack.frames.empty()) {
    Lay(range.thread, stack, run);
    constexpr size_t kMaxIdleThreads = 64;
    if (stacks_.size() > kMaxIdleThreads) stacks_.erase(range.thread);
    return;
  }
  Frame& outer = stack.frames.back();
  outer.inner_ns = std::min(outer.inner_ns + total_ns, Context::kEndOfTime);
  if (outer.calls == 1 && outer.name == frame.name) {
    outer.namesake = std::move(run);
  } else {
    Lay(range.thread, stack, run);
  }
}

int64_t CpuTasks::SettledNs(int64_t progress_ns) const {
  for (const auto& [thread, stack] : stacks_) {
    if (!stack.frames.empty()) progress_ns = std::min(progress_ns, stack.laid_ns);
  }
  return progress_ns;
}

const Operator* CpuTasks::Describe(uint64_t name, const UserRange& range) {
  context_.names.AddString(name, range.label.message);
  tensors_.clear();
  UnpackTensors(range.inputs, tensors_);
  return operators_.Intern(
      {.name = name, .type = name, .kind = OperatorKind::kHostCpu, .detailed = true}, tensors_);
}

void CpuTasks::Lay(uint32_t thread, Stack& stack, const Run& run) {
  const int64_t start_ns = stack.laid_ns;
  stack.laid_ns = std::min(start_ns + run.ns, Context::kEndOfTime);
  if (run.op == nullptr) return;
  give_({.device = kCpuDevice,
         .stream = thread,
         .id = static_cast<uint32_t>(next_id_++),
         .start_ns = start_ns,
         .end_ns = stack.laid_ns,
         .duration_ns = static_cast<double>(run.ns),
         .op = run.op,
         .launch = {.thread = thread, .host_ns = start_ns}});
}

}  // namespace aclprof
