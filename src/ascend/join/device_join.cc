#include "ascend/join/device_join.h"

#include "ascend/join/capture_edges.h"
#include "ascend/join/host_match.h"
#include "ascend/type_names.h"

namespace aclprof {
namespace {

constexpr size_t kTasksPerRound = 512;  // Of each stream.

const Operator* OperatorOf(const HostTask& task, const Execution& execution) {
  if (task.parts == nullptr || task.parts->operators.empty() || execution.whole()) return task.op;
  const TaskParts::Subtask* subtask = FindContext(task.parts->operators, execution.context);
  return subtask != nullptr ? static_cast<const Operator*>(subtask->op) : nullptr;
}

bool RunsOnAiCore(const Operator* op) {
  using enum OperatorKind;
  return op != nullptr && (op->kind == kAiCore || op->kind == kAiVector || op->kind == kMixAic ||
                           op->kind == kMixAiv);
}

bool RunsOnAiCpu(const Operator* op) {
  return op != nullptr && op->kind == reporter::NodeKind::kAiCpu;
}

bool CountsPerTask(const Device& device) {
  return !device.info.cube_events.empty() && device.info.sample_period_ms == 0;
}

CounterRecords::Blocks BlocksOf(const Device& device, const Operator* op) {
  if (device.chip->has_serials()) return {.mix = 1, .timed = true};
  return op != nullptr ? CounterRecords::Blocks{op->blocks, op->mix_blocks}
                       : CounterRecords::Blocks{};
}

// Not if that could give up on something that the next round brings: the rest of a collective that
// has waited long enough, or tasks that precede those of a full output.
bool CanReleaseBetweenRounds(const Device& device) {
  return device.collectives.empty() && device.aicpu_collectives.empty() && !device.output.full();
}

CollectiveTask WithExecution(CollectiveTask detail, const Task& task) {
  if (detail.type.empty()) detail.type = task.name();
  detail.stream = task.stream;
  detail.id = task.id;
  detail.context = task.context;
  detail.start_ns = task.start_ns;
  detail.end_ns = task.end_ns;
  detail.duration_ns = task.duration_ns;
  return detail;
}

}  // namespace

// In rounds, so that a backlog can leave as it is joined, and need not all be in memory as tasks.
void DeviceJoin::Run(Device& device) {
  for (bool more = true; more;) {
    more = false;
    uint64_t pending_ticks = UINT64_MAX;
    std::erase_if(device.active, [&](Stream* stream) {
      more |= Drain(device, *stream);
      const uint64_t earliest = stream->executions.EarliestStart();
      pending_ticks = std::min(pending_ticks, earliest);
      stream->active = stream->executions.running() != 0 || !stream->executions.ended().empty();
      return !stream->active;
    });
    if (more && !CanReleaseBetweenRounds(device)) continue;
    Release(device, pending_ticks, context_.waits.flushing() && !more);
  }
}

bool DeviceJoin::Drain(Device& device, Stream& stream) {
  Queue<Execution>& ended = stream.executions.ended();
  Stream::Match& match = stream.match;
  stream.eager.Sort();
  stream.counters.Sort();
  for (size_t left = kTasksPerRound; !ended.empty(); ended.Pop()) {
    if (left-- == 0) return true;
    const Execution& execution = ended.front();
    if (!match.pending && !MatchHostTask(context_, device, stream)) return false;
    match.pending = true;
    if (!execution.has_subtasks) {
      const Operator* op = OperatorOf(match.task, execution);
      if (!DetailsHaveCome(device, stream, op)) return false;
      Emit(device, stream, op);
    }
    match.pending = false;
    match.end = std::max(match.end, execution.end);
    if (!execution.whole()) continue;
    match.whole_seen = true;
    stream.counters.DropBefore(execution.end, context_.losses);
    if (const TaskParts* parts = match.task.parts.get(); parts != nullptr && parts->collective) {
      device.collectives.EndTrack(*parts, context_.HostNs(device.id, execution.start),
                                  context_.HostNs(device.id, execution.end),
                                  stream.executions.HasSubtasksLeft(execution));
    }
  }
  return false;
}

bool DeviceJoin::DetailsHaveCome(const Device& device, Stream& stream, const Operator* op) const {
  const std::span<const Execution> executions = stream.executions.ended().items();
  const Execution& execution = executions[0];
  const WaitClock& waits = context_.waits;
  // A channel that was asked for but has never spoken may not work on this device.
  const auto wait_for = [&](bool has_spoken, bool asked) {
    const bool hopeful = has_spoken || context_.options.ordered;
    return (has_spoken || asked) &&
           !waits.Waited(execution.since, hopeful ? WaitClock::kLong : WaitClock::kShort);
  };
  // Live, these two are not worth a delay until they have been heard from.
  const uint64_t flags = context_.options.ordered ? context_.capture.flags : 0;
  if (RunsOnAiCpu(op)) {
    return stream.aicpu.Decided(executions) ||
           !wait_for(device.has_aicpu, (flags & reporter::kSwitchAicpu) != 0);
  }
  if (!RunsOnAiCore(op)) return true;
  if (wait_for(device.has_l2, (flags & reporter::kSwitchL2Cache) != 0) &&
      !stream.l2.Decided(executions)) {
    return false;
  }
  if (!wait_for(device.has_counters, CountsPerTask(device))) return true;
  if (!device.chip->has_stars()) return stream.untimed_counters.Decided(executions);
  const CounterRecords::Arrived arrived = stream.counters.Check(execution, BlocksOf(device, op));
  // Many mixed kernels never report a block, and a subscriber must not wait long on each of those.
  return arrived == CounterRecords::Arrived::kAll ||
         (arrived == CounterRecords::Arrived::kNoBlocks && !context_.options.ordered &&
          waits.Waited(execution.since, WaitClock::kBrief));
}

void DeviceJoin::Emit(Device& device, Stream& stream, const Operator* op) {
  const Execution& execution = stream.executions.ended().front();
  const HostTask& host = stream.match.task;
  Task task;
  task.device = device.id;
  task.stream = stream.id;
  const bool serials = device.chip->has_serials();
  task.id = execution.full_id();
  task.batch = serials ? 0 : static_cast<uint32_t>(std::max<int64_t>(host.batch(), 0));
  task.context = execution.context;
  task.model = host.model;
  task.op = op;
  task.kernel = host.kernel;
  if (host.type != nullptr) task.host_type = host.type->name;
  task.device_type = !execution.whole() ? SubtaskTypeName(execution.type)
                     : serials          ? SerialSqeTypeName(execution.type)
                                        : SqeTypeName(execution.type);
  task.launch = host.launch;
  task.copy = host.copy;
  SetTimes(device, stream, task);
  AttachDetails(device, stream, task);
  AttachCollective(device, stream, task);
  if (!stream.match.known && !stream.match.outside && !task.communicates) {
    ++context_.losses[Loss::kUnnamedTasks];
  }
  device.output.Add(task);
}

void DeviceJoin::SetTimes(const Device& device, Stream& stream, Task& task) {
  const Execution& execution = stream.executions.ended().front();
  task.start_ns = context_.HostNs(device.id, execution.start);
  task.end_ns = std::max(task.start_ns, context_.HostNs(device.id, execution.end));
  const double hz = device.info.counter_hz;
  task.duration_ns = hz >= 1 ? static_cast<double>(execution.end - execution.start) * (1e9 / hz)
                             : static_cast<double>(task.end_ns - task.start_ns);
}

void DeviceJoin::AttachDetails(Device& device, Stream& stream, Task& task) {
  const std::span<const Execution> executions = stream.executions.ended().items();
  LossCounts& losses = context_.losses;
  // Where only order ties records to tasks, a task that cannot have one must not claim one.
  const bool unknown = !stream.match.known || (task.op != nullptr && !task.op->detailed);
  if (unknown || RunsOnAiCpu(task.op)) task.aicpu = stream.aicpu.Take(executions);
  if (unknown || RunsOnAiCore(task.op)) {
    task.l2 = stream.l2.Take(executions);
    const std::optional<uint32_t> block_dim = stream.block_dims.Take(executions);
    if (block_dim && task.op != nullptr) task.op = operators_.WithBlocks(*task.op, *block_dim);
    if (const auto counters = stream.untimed_counters.Take(executions)) {
      task.counters =
          TaskCounters{.cube = *counters, .cube_extent = BlocksOf(device, task.op).main};
    }
  }
  if (!task.counters) {
    task.counters = stream.counters.Take(executions[0], BlocksOf(device, task.op), losses);
  }
  if (task.counters) {
    task.counters->mhz = device.MhzAt(executions[0].end);
    counter_check_.Apply(device.info, task);
  } else if (CountsPerTask(device) && RunsOnAiCore(task.op) &&
             !RanOutsideCounting(context_, device, stream, executions[0])) {
    ++losses[Loss::kTasksWithoutCounters];
  }
}

void DeviceJoin::AttachCollective(Device& device, Stream& stream, Task& task) {
  const TaskParts* parts = stream.match.task.parts.get();
  if (parts != nullptr && parts->collective != nullptr) {
    const CollectiveTask* found = FindContext(parts->details, task.context);
    const CollectiveTask detail = WithExecution(found != nullptr ? *found : parts->plain, task);
    task.collective_type = detail.type;
    task.communicates = true;
    if (stream.match.whole_seen) {
      device.collectives.AddLate(*parts, detail);
    } else {
      device.collectives.Add(*parts, detail);
    }
  } else if (task.op != nullptr) {
    const bool drives = task.op->kind != reporter::NodeKind::kAiCore &&
                        AicpuCollectives::IsKernelName(task.op->name);
    task.communicates = drives || task.op->kind == reporter::NodeKind::kHccl ||
                        task.op->name.ends_with("AivKernel");
    if (drives) device.aicpu_collectives.AddKernel(task);
  } else if (auto made = stream.device_made.Take(stream.executions.ended().items())) {
    made->task = WithExecution(made->task, task);
    task.collective_type = made->task.type;
    task.communicates = true;
    device.aicpu_collectives.AddTask(*made);
  }
}

void DeviceJoin::Release(Device& device, uint64_t pending_ticks, bool all) {
  // How far a device's channels can be from one another, in the device's own time.
  constexpr int64_t kChannelSkewNs = 50'000'000;
  const WaitClock& waits = context_.waits;
  int64_t pending_ns =
      pending_ticks == UINT64_MAX ? INT64_MAX : context_.HostNs(device.id, pending_ticks);
  pending_ns = std::min({pending_ns, device.collectives.Release(pending_ns),
                         device.aicpu_collectives.Release(pending_ns)});
  if (!context_.options.ordered) return;
  if (all) return device.output.Release(INT64_MAX, INT64_MAX);
  const int64_t logged_ns = context_.HostNs(device.id, device.log_ticks);
  const bool quiet = waits.Waited(device.log_since, WaitClock::kLong);
  device.output.Release(std::min(pending_ns, quiet ? logged_ns + 1 : logged_ns - kChannelSkewNs),
                        std::min(pending_ns, logged_ns));
}

// Unless an operator that comes before it has not ended either.
void DeviceJoin::GiveUnfinishedCollective(Device& device) {
  const HostTask* first = nullptr;
  const auto communicates = [](const HostTask& task) {
    return task.parts != nullptr && task.parts->collective != nullptr;
  };
  const auto consider = [&](const HostTask& task) {
    if (!communicates(task) && task.op == nullptr) return false;
    if (first == nullptr || task.launch.host_ns < first->launch.host_ns) first = &task;
    return true;
  };
  device.streams.ForEach([&](Stream& stream) {
    for (const HostTask& task : stream.eager.queue().items()) {
      if (consider(task)) break;
    }
    // A graph that is under way has stopped at the task after the last one that ended.
    if (!stream.match.valid || !stream.match.task.launch.in_graph) return;
    const auto* next = stream.graph.Newest(static_cast<uint32_t>(stream.match.task.number + 1));
    if (next != nullptr && next->retired_ns == GraphTasks::kNever) consider(next->task);
  });
  if (first == nullptr || !communicates(*first)) return;
  Collective unfinished = first->parts->collective->description;
  unfinished.end_ns = context_.progress_ns;
  context_.sink.OnUnfinishedCollective(unfinished);
}

void DeviceJoin::Finish(Device& device) {
  GiveUnfinishedCollective(device);
  LossCounts& losses = context_.losses;
  device.streams.ForEach([&](Stream& stream) {
    losses[Loss::kCountersWithoutTask] += stream.untimed_counters.dropped();
    if (EndedBusy(context_, device, stream)) return;
    DropUnseenTasks(context_, stream, stream.eager.queue().size());
    losses[Loss::kUnpairedTaskRecords] += stream.executions.running();
    stream.counters.DropBefore(UINT64_MAX, losses);
    losses[Loss::kCountersWithoutTask] += stream.untimed_counters.size();
  });
  if (!device.cut_off)
    losses[Loss::kTasksWithoutCollective] += device.aicpu_collectives.unclaimed();
}

}  // namespace aclprof
