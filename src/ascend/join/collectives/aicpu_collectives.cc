#include "ascend/join/collectives/aicpu_collectives.h"

namespace aclprof {

AicpuCollectives::Reports& AicpuCollectives::ReportsOf(uint32_t stream, uint32_t task) {
  if (reports_.size() > 4 * kMaxKernels) reports_.clear();  // Their kernels are not coming.
  return reports_[{stream, static_cast<uint16_t>(task)}];
}

template <typename Field>
Field& AicpuCollectives::Vacant(uint32_t stream, uint32_t task, Field Report::*field) {
  Reports& reports = ReportsOf(stream, task);
  if (reports.size() > kMaxKernels) reports.pop_front();
  auto report = reports.end();
  while (report != reports.begin() && !(report[-1].*field)) --report;
  Report& vacant = report == reports.end() ? reports.emplace_back() : *report;
  return vacant.*field;
}

void AicpuCollectives::OnRecord(const wire::AicpuCollective& record) {
  Vacant(wire::PlainStream(id_mode_.get(), record.stream), record.task, &Report::op) = record;
}

void AicpuCollectives::OnRecord(const wire::AicpuCollectiveEdge& record) {
  const wire::TaskIds kernel = DecodeIds(id_mode_.get(), record.aicpu_stream, record.aicpu_task);
  Vacant(kernel.stream, kernel.task, record.is_last != 0 ? &Report::last : &Report::first) =
      DecodeIds(id_mode_.get(), record.stream, record.task);
}

void AicpuCollectives::AddKernel(const Task& task) {
  first_kernel_ns_ = std::min(first_kernel_ns_, task.start_ns);
  kernels_.push_back({task, context_.waits.now()});
}

void AicpuCollectives::AddTask(const DeviceMadeTask& task) {
  if (tasks_.size() == kMaxTasks) {
    tasks_.Pop();
    ++context_.losses[Loss::kTasksWithoutCollective];
  }
  tasks_.Push(task);
}

const CollectiveTask* AicpuCollectives::FindTask(std::optional<wire::TaskIds> ids,
                                                 int64_t from_ns) {
  if (!ids) return nullptr;
  for (const auto& [group, ranks, task] : tasks_.items()) {
    if (task.stream == ids->stream && task.id == ids->task && task.end_ns >= from_ns) return &task;
  }
  return nullptr;
}

int64_t AicpuCollectives::Release(int64_t busy_since_ns) {
  tasks_.Sort();
  while (!kernels_.empty()) {
    const Task& kernel = kernels_.front().task;
    Reports& reports = ReportsOf(kernel.stream, kernel.id);
    const Report report = reports.empty() ? Report{} : reports.front();
    const CollectiveTask* last = FindTask(report.last, kernel.start_ns);
    const bool complete = report.op && last != nullptr && busy_since_ns > last->end_ns;
    // With its last task named but not ended, it is waiting for another rank.
    const WaitClock::Time wait =
        report.last && last == nullptr ? WaitClock::kDeviceLag : WaitClock::kLong;
    if (!complete && kernels_.size() <= kMaxKernels &&
        !context_.waits.Waited(kernels_.front().since, wait)) {
      break;
    }
    Give(kernel, report);
    if (reports.size() > 1) {
      reports.pop_front();
    } else {
      reports_.erase({kernel.stream, static_cast<uint16_t>(kernel.id)});
    }
    kernels_.pop_front();
  }
  int64_t earliest_ns = INT64_MAX;
  for (const Kernel& kernel : kernels_) earliest_ns = std::min(earliest_ns, kernel.task.start_ns);
  return earliest_ns;
}

void AicpuCollectives::ClaimTasks(const Task& kernel, const Report& report,
                                  Collective& collective) {
  const auto begun = tasks_.Between(INT64_MIN, collective.end_ns);
  std::vector<DeviceMadeTask> others;
  for (const DeviceMadeTask& made : begun) {
    if (collective.group != 0 && made.group != collective.group) {
      others.push_back(made);
    } else if (made.task.end_ns < kernel.start_ns) {  // Its own kernel was lost.
      context_.losses[Loss::kTasksWithoutCollective] += made.task.start_ns >= first_kernel_ns_;
    } else {
      collective.group = made.group;
      collective.group_name = context_.names.Name(made.group);
      collective.rank = made.task.local_rank;
      collective.ranks = made.ranks;
      collective.tasks.push_back(made.task);
      collective.tasks.back().main =
          report.first ? made.task.stream == report.first->stream : made.task.plane == 0;
    }
  }
  std::copy_backward(others.begin(), others.end(), begun.end());
  tasks_.Pop(begun.size() - others.size());
}

void AicpuCollectives::Give(const Task& kernel, const Report& report) {
  const CollectiveTask* first = FindTask(report.first, kernel.start_ns);
  const CollectiveTask* last = FindTask(report.last, kernel.start_ns);
  Collective collective{.device = kernel.device, .name = kernel.op->name, .type = kernel.op->type};
  collective.fused = !collective.name.ends_with("AicpuKernel");
  collective.model = kernel.model;
  collective.launch = kernel.launch;
  collective.start_ns = first != nullptr ? first->start_ns : kernel.start_ns;
  collective.end_ns = std::max(collective.start_ns, last != nullptr ? last->end_ns : kernel.end_ns);
  if (report.op) {
    ApplyOpInfo(report.op->op, context_.names, collective);
    collective.ranks = report.op->ranks;
  }
  ClaimTasks(kernel, report, collective);
  if (!report.op && collective.tasks.empty()) return;
  collective.index = describer_.CountCollective(collective);
  if (CompleteCollective(collective)) output_.Add(std::move(collective));
}

}  // namespace aclprof
