#include "runtime/features/statistics/stats_feed.h"

#include "base/clock.h"
#include "collector/memory_budget.h"

namespace aclprof {

LiveSnapshot StatsFeed::Read() const {
  LiveSnapshot snapshot;
  for (const NameTable* table : {&operators_, &ranges_, &steps_}) table->AppendTo(snapshot.stats);
  operators_.AppendHeaviest(kHeaviestOperators, snapshot.series);
  step_times_.AppendTo(snapshot);
  device_times_.AppendTo(snapshot.series);
  request_times_.AppendTo(snapshot.series);
  return snapshot;
}

void StatsFeed::OnPass(int64_t read_ns, const LossCounts& losses) {
  constexpr int64_t kHeldNs = 200 * kMillisecond;  // For other streams, and for threads' states.
  constexpr int64_t kHalfLifeNs = 300 * kSecond;
  LiveSteps::OnPass(read_ns, losses);
  device_times_.SweepTo(read_ns - kHeldNs);
  request_times_.SweepTo(read_ns - kHeldNs);
  if (read_ns - aged_ns_ > kHalfLifeNs) {
    aged_ns_ = read_ns;
    operators_.Age();
  }
  if (operators_.bytes() + ranges_.bytes() <= MemoryAllowance(MemoryUse::kStatistics)) return;
  (operators_.bytes() > ranges_.bytes() ? operators_ : ranges_).Shrink();
}

void StatsFeed::OnTask(const Task& task) {
  if (StepMeter::Takes(task)) operators_.Add(task.op->name, task.duration_ns, task.device);
  device_times_.Add(task);
  LiveSteps::OnTask(task);
}

void StatsFeed::OnCollective(const Collective& collective) {
  operators_.Add(collective.name, static_cast<double>(collective.end_ns - collective.start_ns),
                 collective.device);
  device_times_.Add(collective);
  LiveSteps::OnCollective(collective);
}

void StatsFeed::OnUserRange(const UserRange& range) {
  using enum UserRange::Kind;
  if (range.open || (range.kind != kPushPop && range.kind != kStartStop)) return;
  ranges_.Add(range.label.message, static_cast<double>(range.end_ns - range.start_ns));
}

void StatsFeed::OnRequest(const RequestEvent& event) {
  request_times_.Add(event);
  LiveSteps::OnRequest(event);
}

void StatsFeed::OnThreadSpan(const ThreadSpan& span) {
  states_.Add(span);
  LiveSteps::OnThreadSpan(span);
}

void StatsFeed::OnStep(const Step& step) {
  if (std::exchange(step_source_, step.source) != step.source) steps_.Clear();
  steps_.Add("", static_cast<double>(step.end_ns - step.start_ns));
  LiveSteps::OnStep(step);
}

void StatsFeed::OnJudged(const StepWork& work, const Judgement& judgement) {
  if (work.step.source != step_source_) return;  // A better source has appeared meanwhile.
  step_times_.Add(work, judgement,
                  [&](const OperatorWork& op) { return operators_.NameOf(op.name); });
}

}  // namespace aclprof
