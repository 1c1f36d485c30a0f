#include "report/accountant.h"

#include <algorithm>

#include "base/clock.h"

namespace aclprof::report {
namespace {

// How far a device is accounted for beyond its work.
constexpr int64_t kBeyondWorkNs = 24 * 3600 * kSecond;

}  // namespace

CostId Accountant::CostOf(const Task& task) {
  if (task.op == nullptr) return costs_.IdOf(CostKind::kTask, OrUnnamed(task.name()));
  if (task.op->id >= operator_costs_.size()) operator_costs_.resize(task.op->id + 1);
  std::optional<CostId>& cost = operator_costs_[task.op->id];
  if (!cost) cost = costs_.IdOf(CostKind::kOperator, OrUnnamed(task.op->name));
  return *cost;
}

CostId Accountant::CostOf(const Collective& collective) {
  return costs_.IdOf(CostKind::kCollective, OrUnnamed(collective.name));
}

CostId Accountant::CostOf(const UserRange& range) {
  return costs_.IdOf(CostKind::kRange, OrUnnamed(range.label.message));
}

void Accountant::OnTask(const Task& task) {
  if (task.communicates) return;
  OnSpan({CostOf(task), task.device, task.stream, task.start_ns, task.end_ns});
  Sweep& sweep = sweeps_[task.device];
  if (task.op == nullptr && task.host_type != "MEMCPY_ASYNC") return;
  SweepTo(task.device, sweep, task.start_ns, task.trigger);
  int64_t& until_ns = task.op != nullptr ? sweep.computing_until_ns : sweep.copying_until_ns;
  until_ns = std::max(until_ns, task.end_ns);
}

void Accountant::OnCollective(const Collective& collective) {
  OnSpan({CostOf(collective), collective.device, 0, collective.start_ns, collective.end_ns});
  Sweep& sweep = sweeps_[collective.device];
  SweepTo(collective.device, sweep, collective.start_ns, collective.trigger);
  if (collective.end_ns <= sweep.communicating_until_ns) return;
  sweep.communicating_until_ns = collective.end_ns;
  sweep.exposed = costs_.IdOf(CostKind::kExposed, OrUnnamed(collective.name));
}

void Accountant::OnApiRange(const ApiRange& range) {
  const Span span{costs_.IdOf(CostKind::kCall, OrUnnamed(range.name)), kNoDevice, range.thread,
                  range.start_ns, range.end_ns};
  OnSpan(span);
  blame_.AddActivity(span);
}

void Accountant::OnUserRange(const UserRange& range) {
  const Span span{CostOf(range), kNoDevice, range.thread, range.start_ns, range.end_ns};
  OnSpan(span);
  const bool started = range.kind == UserRange::Kind::kStartStop && !range.is_step;
  if (!started || range.end_thread == range.thread) blame_.AddActivity(span, started);
}

// To say what the host was doing, a framework's modules and operators serve as ranges.
void Accountant::OnScopeEnd(const UserRange& range) {
  if (range.role != UserRange::Role::kRange && range.selected) Accountant::OnUserRange(range);
}

void Accountant::OnStep(const Step& step) {
  if (step.thread != 0 && !step.open) blame_.AddStep(step.thread, step.start_ns, step.closed_ns);
}

void Accountant::OnFinish(const LossCounts&) {
  for (auto& [device, sweep] : sweeps_) {
    if (!sweep.swept_ns) continue;
    sweep.last_ns =
        std::max({sweep.computing_until_ns, sweep.communicating_until_ns, sweep.copying_until_ns});
    const int64_t end_ns = sweep.last_ns + kBeyondWorkNs;
    SweepTo(device, sweep, end_ns,
            {.thread = sweep.thread,
             .host_ns = end_ns + sweep.clock_offset_ns,
             .clock_offset_ns = sweep.clock_offset_ns});
  }
  blame_.Finish();
}

Accountant::Side Accountant::SideOf(const Span& span) const {
  if (!IsIdle(costs_[span.cost].kind)) return Side::kWithin;
  const Sweep& sweep = sweeps_.at(span.device);
  if (span.end_ns <= sweep.first_ns) return Side::kBefore;
  return span.start_ns >= sweep.last_ns ? Side::kAfter : Side::kWithin;
}

void Accountant::SweepTo(uint32_t device, Sweep& sweep, int64_t ns, const Launch& launch) {
  sweep.thread = launch.thread;
  sweep.clock_offset_ns = launch.clock_offset_ns;
  if (!sweep.swept_ns) sweep.first_ns = ns;
  int64_t at = sweep.swept_ns.value_or(ns - kBeyondWorkNs);
  ns = std::max(ns, at);
  const auto spend = [&](CostId cost, int64_t until_ns) {
    until_ns = std::min(until_ns, ns);
    if (until_ns > at) OnSpan({cost, device, launch.thread, std::exchange(at, until_ns), until_ns});
  };
  at = std::clamp(sweep.computing_until_ns, at, ns);
  spend(sweep.exposed, sweep.communicating_until_ns);
  spend(copying_, sweep.copying_until_ns);
  if (launch.thread == 0) {
    spend(unknown_, ns);
  } else {
    // Once the task was launched, the host was no longer what held the device up.
    const int64_t launched_ns = std::clamp(launch.host_ns - launch.clock_offset_ns, at, ns);
    blame_.AddGap(device, launch.thread, std::exchange(at, launched_ns), launched_ns,
                  launch.clock_offset_ns);
    spend(queued_, ns);
  }
  sweep.swept_ns = ns;
  blame_.Reach(device, ns);
}

}  // namespace aclprof::report
