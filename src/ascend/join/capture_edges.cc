#include "ascend/join/capture_edges.h"

namespace aclprof {
namespace {

constexpr std::string_view kStartedBusy =
    "the device was busy when the capture started, so the first tasks can lack names or counters";
constexpr std::string_view kEndedBusy =
    "the device was busy when the capture ended, so the last tasks are missing or incomplete";

// It does no work. The runtime can send one after it has switched profiling off, with no report.
constexpr uint8_t kPlaceholderSqe = 3;

bool RecordsWereLost(const LossCounts& losses) {
  using enum Loss;
  return (losses[kReportsDropped] | losses[kDeviceRecordsDropped] | losses[kDeviceBytesSkipped] |
          losses[kRecordsNotWritten] | losses[kDamagedBytes] | losses[kDeviceSequenceGaps]) != 0;
}

// A log that has died in mid-task looks like a task that is still running, until this long after.
bool FellSilent(const Device& device) {
  constexpr double kSeconds = 1;
  return device.anchor_ticks != UINT64_MAX && device.anchor_ticks > device.log_ticks &&
         static_cast<double>(device.anchor_ticks - device.log_ticks) >
             kSeconds * device.info.counter_hz;
}

bool Excuse(Context& context, std::string_view note) {
  if (RecordsWereLost(context.losses)) return false;
  context.Note(note);
  return true;
}

}  // namespace

bool SkipInterruptedTask(Context& context, Stream& stream, const Execution& end) {
  if (stream.executions.has_started() || !Excuse(context, kStartedBusy)) return false;
  stream.counters.SkipUntil(end.end);
  if (!end.whole()) return true;
  stream.backlog = end.id;
  stream.untimed_counters.SkipFirst(end.id);
  stream.l2.SkipFirst(end.id);
  stream.aicpu.SkipFirst(end.id);
  stream.block_dims.SkipFirst(end.id);
  return true;
}

bool LaunchedOutsideCapture(Context& context, Device& device, Stream& stream,
                            const Execution& execution) {
  // Ids that come round again are those of a graph, which should have been described.
  const bool in_backlog = !stream.eager.has_matched() && execution.id >= stream.backlog;
  stream.backlog = in_backlog ? execution.id + 1 : Stream::kNoBacklog;
  if (execution.whole() && execution.type == kPlaceholderSqe) return true;
  if (device.chip->has_serials()) {
    const uint32_t serial = execution.full_id();
    if (device.serials.TakeBeforeFirst(serial)) return Excuse(context, kStartedBusy);
    return device.cut_off && device.serials.IsAfterLast(serial) && Excuse(context, kEndedBusy);
  }
  if (in_backlog || stream.eager.IsBeforeFirst(execution.id)) return Excuse(context, kStartedBusy);
  return device.cut_off && stream.eager.IsAfterLast(execution.id) && Excuse(context, kEndedBusy);
}

bool RanOutsideCounting(Context& context, const Device& device, const Stream& stream,
                        const Execution& execution) {
  if (!device.has_counters) return false;
  // An eager task is reported only if it was launched with the counters on.
  if (stream.match.task.launch.in_graph && execution.end < device.first_counter_ticks) {
    return Excuse(context, kStartedBusy);
  }
  return device.cut_off && stream.counters.empty() && stream.untimed_counters.size() == 0 &&
         Excuse(context, kEndedBusy);
}

bool IsBusy(const Device& device) {
  if (FellSilent(device)) return false;
  return device.log_ticks > device.anchor_ticks ||
         std::any_of(device.active.begin(), device.active.end(),
                     [](const Stream* s) { return s->executions.running() != 0; });
}

bool EndedBusy(Context& context, const Device& device, Stream& stream) {
  if (FellSilent(device)) return false;
  // The log can stop between two tasks. It does so just after the last reading of the clock.
  const bool between_tasks =
      !stream.eager.queue().empty() && stream.match.end > device.anchor_ticks;
  return (stream.executions.running() != 0 || between_tasks) && Excuse(context, kEndedBusy);
}

}  // namespace aclprof
