#include "report/steps/step_judge.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace aclprof::report {
namespace {

// A step that has not ended is overdue once it has lasted longer than both.
constexpr double kLeastOverdueNs = 500e6;
constexpr double kOverdueFactor = 4;  // Times the longest usual step.

}  // namespace

void StepJudge::OnCollective(const Collective& collective) {
  if (collective.group == 0 || collective.rank == kUnset) return;
  profile_.ranks[collective.group].try_emplace({capture_, collective.device}, collective.rank);
}

void StepJudge::OnUserRange(const UserRange& range) {
  constexpr size_t kMaxOpen = 1024;
  if (!range.open || !range.is_step || open_.size() == kMaxOpen) return;
  open_.push_back({capture_, kNoDevice, range.start_ns, range.end_ns, 0, 0, range.thread});
}

void StepJudge::OnUnfinishedCollective(const Collective& collective) {
  unfinished_[collective.device] = collective;
}

void StepJudge::Add(StepWork work) {
  const Step::Source source = work.step.source;
  if (source < profile_.step_source) return;
  if (source > profile_.step_source) {
    profile_.step_source = source;
    profile_.steps = {};
    profile_.kinds = {};
    profile_.suspects = {};
    models_.clear();
    waiting_.clear();
    waiting_operators_ = 0;
  }
  models_.try_emplace(work.step.device, kModelBytes).first->second.Learn(work);
  waiting_operators_ += work.operators.size();
  waiting_.push_back(std::move(work));
  while (waiting_.size() > kMaxWaitingSteps || waiting_operators_ > kMaxWaitingOperators)
    JudgeFirst();
}

std::string StepJudge::NameOf(const Step& step) const {
  if (step.model == kNoModel) return LabelOf(step);
  const auto named = model_names_.find(step.model);
  return named != model_names_.end() ? named->second : absl::StrCat("model ", step.model);
}

Footprint StepJudge::FootprintOf(const StepWork& work) {
  Footprint total;
  Shapes& shapes = profile_.shapes;
  for (const OperatorWork& op : work.operators) {
    const Shape& shape = shapes[shapes.IdOf(feed_.OperatorOf(op.id), profile_.costs)];
    if (shape.footprint) total.Add(*shape.footprint, op.calls);
  }
  return total;
}

void StepJudge::JudgeFirst() {
  const StepWork& work = waiting_.front();
  const Step& step = work.step;
  const Judgement judgement = models_.at(step.device).Judge(work);
  Period period{capture_, step.device, step.start_ns, step.end_ns, step.index, 0, step.thread};
  // Where only its time says how much work it had, a slow operator must not look like more.
  period.size = work.size - (work.size == work.computing_ns ? judgement.parts.ComputingNs() : 0);
  period.cell = profile_.kinds.Add(work, NameOf(step), period.size, FootprintOf(work));
  period.usual = judgement.excess_ns == 0 && !step.open;
  period.expected_ns = period.usual ? judgement.expected_ns
                                    : work.ns() - judgement.excess_ns + judgement.parts.gap_ns;
  if (work.gap) period.gap_ns = static_cast<int64_t>(work.gap->ns);
  if (work.rendezvous) period.group = work.rendezvous->group;
  profile_.steps.Add(period);
  if (judgement.excess_ns > 0) profile_.suspects.Add(SuspectOf(work, period, judgement));
  if (period.usual && !work.is_empty) longest_usual_ns_ = std::max(longest_usual_ns_, work.ns());
  if (step.thread != 0 && !work.is_empty) latest_[step.thread] = period;
  waiting_operators_ -= work.operators.size();
  waiting_.pop_front();
}

Suspect StepJudge::SuspectOf(const StepWork& work, const Period& period,
                             const Judgement& judgement) {
  const Judgement::Parts& parts = judgement.parts;
  Suspect suspect{.period = parts.gap_ns > 0 ? period.WithGap() : period,
                  .excess_ns = judgement.excess_ns,
                  .exposed_ns = parts.exposed_ns,
                  .host_ns = parts.idle_ns + parts.gap_ns,
                  .gap_excess_ns = parts.gap_ns,
                  .doubtful = judgement.doubtful,
                  .rendezvous = work.rendezvous};
  suspect.period.expected_ns = judgement.expected_ns;
  std::map<CostId, double> known;
  if (parts.device_ns > 0) known[profile_.costs.IdOf(CostKind::kSlowDevice)] = parts.device_ns;
  for (const auto& [id, ns] : parts.operators) {
    known[profile_.costs.IdOf(CostKind::kOperator, OrUnnamed(feed_.OperatorOf(id).name))] += ns;
  }
  for (const auto& [cost, ns] : known) suspect.known.push_back({cost, ns});
  return suspect;
}

// Its work is not all known, so the thread's step before it stands in for that.
void StepJudge::AddOverdue(Period step) {
  const auto latest = latest_.find(step.thread);
  if (latest != latest_.end()) {
    const Period& before = latest->second;
    step.device = before.device;
    step.index = before.index + (before.start_ns < step.start_ns ? 1 : 0);
    step.cell = before.cell;
    step.size = before.size;
    step.group = before.group;
  }
  step.expected_ns = std::min(profile_.steps.durations().Quantile(0.5), longest_usual_ns_);
  step.usual = false;
  Suspect suspect{.period = step, .excess_ns = step.ns() - step.expected_ns, .open = true};
  if (const auto stuck = unfinished_.find(step.device); stuck != unfinished_.end()) {
    suspect.period.group = stuck->second.group;
    suspect.known = {{profile_.costs.IdOf(CostKind::kExposed, OrUnnamed(stuck->second.name)),
                      suspect.excess_ns}};
  } else {
    suspect.host_ns = suspect.excess_ns;
  }
  profile_.suspects.Add(std::move(suspect));
}

void StepJudge::OnFinish(const LossCounts&) {
  while (!waiting_.empty()) JudgeFirst();
  const double overdue_ns = std::max(kLeastOverdueNs, kOverdueFactor * longest_usual_ns_);
  for (const Period& step : open_) {
    if (step.ns() >= overdue_ns && !latest_.empty()) AddOverdue(step);
  }
  const Profile::Capture& capture = profile_.captures[capture_];
  for (const auto& [device, collective] : unfinished_) {
    const auto worked = capture.work_ends_ns.find(device);
    if (worked == capture.work_ends_ns.end() || collective.ranks == kUnset) continue;
    const auto waited_ns =
        static_cast<double>(ElapsedNs(std::max(worked->second, collective.launch.host_ns),
                                      std::max(capture.last_ns, collective.end_ns)));
    if (waited_ns < kLeastOverdueNs) continue;
    Profile::Hang& hang = profile_.hangs[collective.group];
    hang.collective = collective.name;
    hang.group_name = collective.group_name;
    hang.ranks = collective.ranks;
    hang.arrived.insert(collective.rank);
    hang.waited_ns = std::max(hang.waited_ns, waited_ns);
  }
}

}  // namespace aclprof::report
