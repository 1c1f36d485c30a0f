// Steps and iterations, and where their time went.
#pragma once

#include "export/schema/table.h"

namespace aclprof::schema {

inline int64_t StepTime::*TimeOfLane(OverlapInterval::Lane lane) {
  constexpr int64_t StepTime::*kTimes[] = {&StepTime::computing_ns, &StepTime::communication_ns,
                                           &StepTime::exposed_ns, &StepTime::free_ns};
  return kTimes[static_cast<size_t>(lane)];
}

// `whole_run` stands in for the steps of a capture that has none.
inline constexpr Table kStepTraceTime("step_trace_time",
                                      [](auto& column, const Step& step, bool whole_run,
                                         std::optional<int64_t> stage_ns = std::nullopt) {
  const StepTime& time = step.time;
  column("Device_id", step.device);
  column("Step", whole_run ? "" : std::to_string(step.index));
  column("Computing", Duration{time.computing_ns});
  column("Communication(Not Overlapped)", Duration{time.exposed_ns});
  column("Overlapped", Duration{time.overlapped_ns()});
  column("Communication", Duration{time.communication_ns});
  column("Free", Duration{time.free_ns});
  column("Stage", Duration{stage_ns.value_or(time.stage_ns())});
  column("Bubble", Duration{time.bubble_ns});
  column("Communication(Not Overlapped and Exclude Receive)",
         Duration{std::max<int64_t>(time.exposed_ns - time.bubble_ns, 0)});
  column("Preparing", If(!step.from_rows, Duration{time.preparing_ns}));
});

inline constexpr Table kPySteps("steps", [](auto& column, const Step& step, Name kind) {
  column("step", step.index);
  column("device", IfSet(step.device));
  column("model", IfSet(step.model));
  column("start_ns", Time{step.start_ns});
  column("duration_ns", Between(step.start_ns, step.end_ns));
  column("computing_ns", Duration{step.time.computing_ns});
  column("communication_ns", Duration{step.time.communication_ns});
  column("exposed_ns", Duration{step.time.exposed_ns});
  column("free_ns", Duration{step.time.free_ns});
  column("kind", kind);
});

// Its rows differ in width.
inline constexpr Table kStepTrace("step_trace", [](auto& column, const Iteration& run) {
  using Moment = std::optional<int64_t>;
  const auto at = [](Moment ns) { return If(ns.has_value(), Time{ns.value_or(0)}); };
  const auto span = [](Moment from, Moment to) {
    return If(from && to, Between(from.value_or(0), to.value_or(0)));
  };
  column("Device_id", run.device);
  column("Iteration ID", run.index);
  column("FP Start(us)", at(run.forward_start_ns));
  column("BP End(us)", at(run.backward_end_ns));
  column("Iteration End(us)", Time{run.end_ns});
  column("Iteration Time(us)", Between(run.start_ns, run.end_ns));
  column("FP to BP Time(us)", span(run.forward_start_ns, run.backward_end_ns));
  column("Iteration Refresh(us)", span(run.backward_end_ns, run.end_ns));
  column("Data Aug Bound(us)", span(run.previous_end_ns, run.forward_start_ns));
  column("Model ID", run.model);
  for (const Iteration::Span& reduce : run.all_reduces) {
    column("Reduce Start(us)", Time{reduce.start_ns});
    column("Reduce Duration(us)", Between(reduce.start_ns, reduce.end_ns));
  }
});

inline constexpr Table kDbOverlap("OVERLAP_ANALYSIS",
                                  [](auto& column, const OverlapInterval& interval, uint64_t id) {
  column("id", id);
  column("deviceId", interval.device);
  column("startNs", Time{interval.start_ns});
  column("endNs", Time{interval.end_ns});
  column("type", static_cast<int>(interval.lane));
});

}  // namespace aclprof::schema
