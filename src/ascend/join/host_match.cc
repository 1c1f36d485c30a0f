#include "ascend/join/host_match.h"

#include "ascend/join/capture_edges.h"

namespace aclprof {
namespace {

// Whether `execution` is a further part of the task that was matched last.
bool SharesMatch(const Stream::Match& match, const Execution& execution) {
  if (!match.valid || match.task.id() != execution.id) return false;
  if (match.whole_seen) return !execution.whole() && execution.end <= match.end;
  return !execution.whole() || execution.start <= match.end;
}

// When an execution ran, for comparing with the times of the host's reports.
struct HostTime {
  int64_t ns;
  int64_t error_ns;
};

// A captured graph is described by the launches of its capture, by record 805, or by both.
void TakeGraphTask(Stream& stream, const GraphTasks::Version& version,
                   const GraphTasks::Version* captured, std::optional<uint32_t> captured_model) {
  HostTask& task = stream.match.task;
  task = version.task;
  if (captured != nullptr && (!task.launched || (task.op != nullptr && !task.op->detailed))) {
    task.op = captured->task.op;
  }
  if (task.model != kNoModel || !captured_model) return;
  task.model = *captured_model;
  if (task.parts != nullptr && task.parts->collective != nullptr) {
    task.parts->collective->description.model = task.model;
  }
}

bool MatchGraphTask(Stream& stream, const Execution& execution, HostTime ran) {
  const auto* track = stream.graph.At(execution.full_id(), ran.ns, ran.error_ns);
  const auto* captured = stream.captured_operators.At(execution.id, ran.ns, ran.error_ns);
  if (track == nullptr && captured == nullptr) return false;
  TakeGraphTask(stream, track != nullptr ? *track : *captured, captured,
                stream.CapturedModelAt(ran.ns, ran.error_ns));
  return true;
}

// A graph can be unloaded while the records of its last run are on their way. Those have earlier
// times, unless the device is simulated and runs ahead.
bool MatchRetiredTask(Stream& stream, const Execution& execution) {
  const GraphTasks::Version* version = stream.graph.LastRetired(execution.full_id());
  const bool was_running =
      stream.match.valid ? stream.match.task.launch.in_graph : stream.eager.queue().empty();
  if (version == nullptr || !was_running) return false;
  if (execution.since - version->retired_at > WaitClock::kShort) return false;
  const int64_t last_ns = version->retired_ns - 1;
  TakeGraphTask(stream, *version, stream.captured_operators.At(execution.id, last_ns, 0),
                stream.CapturedModelAt(last_ns));
  return true;
}

void TakeEagerTask(Context& context, Stream& stream, HostTask& task) {
  Queue<HostTask>& queue = stream.eager.queue();
  stream.eager.MoveTo(task.id(), task.number);
  if (&task != &queue.front()) DropUnseenTasks(context, stream, &task - &queue.front());
  stream.match.task = std::move(queue.front());
  queue.Pop();
}

bool WorthWaiting(const Context& context, Stream& stream, const Execution& execution) {
  if (stream.id == Serials::kNoStream) return false;  // Its records have waited already.
  if (stream.device_made.Decided(stream.executions.ended().items())) return false;
  if (stream.unplaced_eager == 0 && stream.eager.Passed(execution.id)) return false;
  // A graph is reported before it runs, so what it lacks by now will not come.
  const bool settled = stream.unplaced_eager == 0 && !stream.graph.empty();
  return !context.waits.Waited(execution.since, settled ? WaitClock::kBrief : WaitClock::kLong);
}

bool MatchReportedTask(Context& context, const Device& device, Stream& stream,
                       const Execution& execution, std::optional<int64_t> destroyed_ns) {
  // The usual error of the clocks, which is well below the time that it takes to load a model.
  constexpr int64_t kClockErrorNs = 20'000;
  HostTime ran{context.HostNs(stream.device, execution.start), kClockErrorNs};
  if (destroyed_ns && *destroyed_ns <= ran.ns + ran.error_ns) ran = {*destroyed_ns - 1, 0};

  const int64_t latest_launch_ns = ran.ns + kMaxClockErrorNs;
  HostTask* eager = device.chip->has_serials()
                        ? stream.eager.At(device.serials.Number(execution.full_id()))
                        : stream.eager.Find({execution.id, latest_launch_ns, stream.flips_passed});
  if (eager != nullptr && eager->launch.host_ns > latest_launch_ns &&
      eager != &stream.eager.queue().front()) {
    eager = nullptr;
  }
  // The stream's id may have passed from a graph to eager work since this execution.
  const bool certain = eager != nullptr && eager->launch.host_ns <= ran.ns;
  if (!certain && MatchGraphTask(stream, execution, ran)) return true;
  if (eager == nullptr) return stream.unplaced_eager == 0 && MatchRetiredTask(stream, execution);
  TakeEagerTask(context, stream, *eager);
  return true;
}

}  // namespace

bool MatchHostTask(Context& context, Device& device, Stream& stream) {
  const Execution& execution = stream.executions.ended().front();
  Stream::Match& match = stream.match;
  if (SharesMatch(match, execution)) return true;
  if (stream.unplaced_graph != 0 && !context.waits.flushing()) return false;

  for (; !stream.flips.empty() && stream.flips.front() < execution.start; stream.flips.Pop()) {
    ++stream.flips_passed;
  }
  const std::optional<int64_t> destroyed_ns = stream.destructions.After(execution);
  if (!destroyed_ns && stream.destructions.Awaited(context.waits)) return false;
  const bool known = MatchReportedTask(context, device, stream, execution, destroyed_ns);
  if (!known) {
    if (WorthWaiting(context, stream, execution)) return false;
    match.outside = LaunchedOutsideCapture(context, device, stream, execution);
    stream.eager.MoveTo(execution.id, std::nullopt);
    match.task = {.number = int64_t{stream.eager.batch()} << 16 | execution.id};
  }
  match.valid = true;
  match.known = known;
  match.whole_seen = false;
  match.end = execution.end;
  return true;
}

void DropUnseenTasks(Context& context, Stream& stream, size_t count) {
  Queue<HostTask>& queue = stream.eager.queue();
  // Devices do not log every kind of control task.
  for (const HostTask& task : queue.items().first(count)) {
    context.losses[Loss::kTasksNeverSeen] += task.op != nullptr || task.parts != nullptr;
  }
  queue.Pop(count);
}

}  // namespace aclprof
