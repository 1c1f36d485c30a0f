#include "report/diff/diff.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/status_macros.h"
#include "report/diff/candidate.h"
#include "report/diff/like_for_like.h"
#include "report/diff/samples.h"

namespace aclprof::report {
namespace {

std::optional<double> PValueOf(const Samples::Series& a, const Samples::Series& b) {
  if (a.calls == 0 || a.calls != b.calls) return ShiftPValue(a.values, b.values);
  // The same calls in the same order: pairing them cancels the differences between their shapes.
  std::vector<double> ratios(a.values.size());
  for (size_t i = 0; i < ratios.size(); ++i) {
    ratios[i] = std::log((b.values[i] + 1) / (a.values[i] + 1));
  }
  return ShiftPValue(ratios, std::vector<double>(ratios.size()));
}

Candidate Compare(const Cost& cost, const Samples::Series& a, const Samples::Series& b,
                  Floor floor) {
  const std::optional<double> p_value = PValueOf(a, b);
  if (!p_value && floor.of_total < kUntestedFloor.of_total) floor = kUntestedFloor;
  return {{cost, a.ns, b.ns, p_value}, floor, std::abs(b.ns - a.ns)};
}

// One burst can move a whole run's quantile, so the typical batch must have moved too.
Candidate CompareSteps(const char* quantile, const Samples::Series& a, const Samples::Series& b,
                       Floor floor) {
  Candidate candidate = Compare({.name = quantile}, a, b, floor);
  candidate.of_steps = true;
  if (!candidate.change.p_value) return candidate;
  const double typical_ns = TrimmedMean(b.values) - TrimmedMean(a.values);
  candidate.shift_ns = std::min(candidate.shift_ns, b.ns > a.ns ? typical_ns : -typical_ns);
  return candidate;
}

std::vector<Candidate> CompareCosts(Samples& a, Samples& b) {
  for (const auto& [cost, series] : a.costs) b.costs.try_emplace(cost);
  std::vector<Candidate> candidates;
  for (auto& [cost, after] : b.costs) {
    Samples::Series& before = a.costs[cost];
    // What one run lacks took no time in any of its batches.
    if (before.values.empty()) before.values.resize(a.batches);
    if (after.values.empty()) after.values.resize(b.batches);
    const Floor floor = cost.kind == CostKind::kOperator ? kDeviceFloor : kHostFloor;
    // One that is too small to pass its floor would only weaken the tests of the rest.
    if (std::max(before.ns, after.ns) <= floor.of_total * a.total_ns) continue;
    candidates.push_back(Compare(cost, before, after, floor));
  }
  return candidates;
}

// A slower clock makes a thousand operators slower, and each by too little to count. So those that
// do not count are compared once more, as one. Without batches of steps, each is one sample.
Change CompareTheRest(const Samples& a, const Samples& b, std::span<const Candidate> judged) {
  std::set<Cost> counted;
  for (const Candidate& candidate : judged) {
    if (!candidate.of_steps && candidate.change.counts()) counted.insert(candidate.change.cost);
  }
  Samples::Series before{.values = std::vector<double>(a.batches)};
  Samples::Series after{.values = std::vector<double>(b.batches)};
  const auto add = [](Samples::Series& sum, const Samples::Series& part, size_t batches) {
    sum.ns += part.ns;
    for (size_t i = 0; i < batches; ++i) sum.values[i] += part.values[i];
    if (batches != 0) return;
    sum.values.push_back(part.ns);
    ++sum.calls;
  };
  for (const auto& [cost, series] : a.costs) {
    if (cost.kind != CostKind::kOperator || counted.contains(cost)) continue;
    add(before, series, a.batches);
    add(after, b.costs.at(cost), b.batches);
  }
  Candidate rest = Compare({CostKind::kOperator, "(all the rest)"}, before, after, kDeviceFloor);
  if (std::optional<double>& p_value = rest.change.p_value) {
    p_value = std::min(1.0, *p_value * static_cast<double>(judged.size() + 1));
  }
  Decide(rest, a.total_ns);
  return rest.change;
}

void Rank(std::vector<Change>& changes) {
  std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
    if (a.counts() != b.counts()) return a.counts();
    return std::abs(a.delta_ns()) > std::abs(b.delta_ns());
  });
  double moved_ns = 0;
  for (const Change& change : changes)
    moved_ns += change.counts() ? std::abs(change.delta_ns()) : 0;
  for (Change& change : changes) change.share = change.counts() ? change.delta_ns() / moved_ns : 0;
}

// A table, for one, does not say why its device was idle.
bool KnowsIdleCauses(const Profile& profile) {
  const std::vector<Amount> unknown = profile.Ranked(CostKind::kIdle);
  return unknown.empty() || unknown[0].ns < profile.Total().idle_ns / 2;
}

// Marks around ten executions of a model do not make it ten times slower.
bool StepsAreAlike(const Profile& a, const Profile& b) {
  const auto of_model = [](const Profile& profile) {
    return profile.step_source == Step::Source::kModelCall ||
           profile.step_source == Step::Source::kModelMarks;
  };
  return a.step_source == b.step_source || (of_model(a) && of_model(b));
}

absl::Status CompareTotals(std::span<const Source> before, std::span<const Source> after,
                           Diff& diff) {
  const bool causes = KnowsIdleCauses(diff.before) && KnowsIdleCauses(diff.after);
  diff.per_step =
      HasEnoughSteps(diff.before) && HasEnoughSteps(diff.after) &&
      (before[0].is_table() || after[0].is_table() || StepsAreAlike(diff.before, diff.after));
  Samples a, b;
  if (diff.per_step) {
    ASSIGN_OR_RETURN(a, SamplePerStep(before, diff.before, causes));
    ASSIGN_OR_RETURN(b, SamplePerStep(after, diff.after, causes));
  } else {
    a = SampleCalls(diff.before, 1, causes);
    b = SampleCalls(diff.after, 1 / WorkRatio(diff.before, diff.after), causes);
  }
  diff.before_ns = a.total_ns;
  diff.after_ns = b.total_ns;

  std::vector<Candidate> candidates = CompareCosts(a, b);
  // A table's steps start with their first task, which a capture's do not.
  if (a.p50.ns > 0 && b.p50.ns > 0 && diff.before.step_source == diff.after.step_source &&
      before[0].is_table() == after[0].is_table()) {
    const bool on_device = diff.before.step_source == Step::Source::kModelMarks;
    candidates.push_back(
        CompareSteps("p50", a.p50, b.p50, on_device ? kDeviceFloor : kHostStepFloor));
    candidates.push_back(CompareSteps("p99", a.p99, b.p99, kHostFloor));
  }
  Judge(candidates, diff.before_ns);
  AddTo(diff, candidates);
  const Change rest = CompareTheRest(a, b, candidates);
  if (rest.counts()) diff.changes.push_back(rest);
  return absl::OkStatus();
}

}  // namespace

std::string Change::Phrase() const {
  return cost.Phrase() + (shapes.empty() ? "" : " [" + shapes + "]") +
         (step_kind.empty() ? "" : " in " + step_kind);
}

double Diff::NetShare() const {
  double net_ns = 0;
  for (const Change& change : changes) net_ns += change.counts() ? change.delta_ns() : 0;
  return before_ns > 0 ? net_ns / before_ns : 0;
}

double Diff::Regression() const {
  double worst = std::max(NetShare(), 0.0);
  for (const Change& step : steps) {
    if (step.counts() && step.before_ns > 0) {
      worst = std::max(worst, step.delta_ns() / step.before_ns);
    }
  }
  for (const Change& change : changes) {
    if (change.counts() && change.its_steps_ns > 0)
      worst = std::max(worst, change.delta_ns() / change.its_steps_ns);
  }
  return worst;
}

bool Diff::changed() const {
  const auto counts = [](const Change& change) { return change.counts(); };
  return std::any_of(changes.begin(), changes.end(), counts) ||
         std::any_of(steps.begin(), steps.end(), counts);
}

absl::StatusOr<Diff> MakeDiff(std::span<const Source> before, std::span<const Source> after) {
  Diff diff;
  ASSIGN_OR_RETURN(diff.before, MakeProfile(before));
  ASSIGN_OR_RETURN(diff.after, MakeProfile(after));
  if (diff.before.has_devices() != diff.after.has_devices()) {
    return absl::FailedPreconditionError("only one of the two has operators: nothing to compare");
  }
  if (!diff.before.has_devices() &&
      (diff.before.Count(CostKind::kRange) == 0 || diff.after.Count(CostKind::kRange) == 0)) {
    return absl::FailedPreconditionError(
        "one has neither operators nor ranges: nothing to compare");
  }
  diff.like_for_like = MixMatters(diff.before, diff.after);
  if (diff.like_for_like) RETURN_IF_ERROR(CompareLikeForLike(before, after, diff));
  if (!diff.like_for_like) RETURN_IF_ERROR(CompareTotals(before, after, diff));
  Rank(diff.changes);
  return diff;
}

}  // namespace aclprof::report
