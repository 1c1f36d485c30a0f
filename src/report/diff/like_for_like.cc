#include "report/diff/like_for_like.h"

#include <algorithm>
#include <cmath>

#include "base/status_macros.h"
#include "report/diff/candidate.h"
#include "report/diff/deviations.h"
#include "report/inspect.h"

namespace aclprof::report {
namespace {

constexpr uint64_t kFewestSteps = 30;
constexpr size_t kModelBytes = 64 << 20;

// These rest on a fit, whose error moves with the mix.
constexpr Floor kFittedFloor = {0.10, 0.005};     // An operator whose shapes do not repeat.
constexpr Floor kFittedHostFloor = {0.25, 0.05};  // Idle time, exposed communication and gaps.
constexpr Floor kKindFloor = {0.10, 0};           // The p50 of a kind of step.
constexpr Floor kBareKindFloor = {0.30, 0};       // Its mean, without shapes or declared loads.
constexpr Floor kKindTailFloor = {0.50, 0};       // Its p99.

bool HasSteps(const Profile& a, const Profile& b) {
  return std::min(a.steps.durations().count(), b.steps.durations().count()) >= kFewestSteps &&
         a.step_source == b.step_source;
}

// Times are for one step of the earlier run, or without steps for all of it.
class Comparison {
 public:
  Comparison(const Deviations& a, const Deviations& b, bool by_steps)
      : a_(a),
        b_(b),
        by_steps_(by_steps),
        scale_(by_steps && a.steps != 0 ? 1 / static_cast<double>(a.steps) : 1) {}

  double total_ns() const { return a_.ns * scale_; }

  void AddShapes(const StepKinds& kinds, std::vector<Candidate>& out) const {
    for (const auto& [key, before] : a_.shapes) {
      const auto after = b_.shapes.find(key);
      if (after == b_.shapes.end()) continue;
      Candidate candidate = ByRatio({CostKind::kOperator, before.name}, before, after->second,
                                    before.repeats ? kDeviceFloor : kFittedFloor);
      candidate.change.shapes = before.shapes;
      if (before.kind < kinds.kinds().size())
        candidate.change.step_kind = kinds.kinds()[before.kind].name;
      // Calls with more work than their shapes show can move the mean, so the median must move too.
      const double typical = after->second.ratios.Quantile(0.5) / before.ratios.Quantile(0.5);
      candidate.shift_ns =
          std::min(candidate.shift_ns, std::abs(typical - 1) * candidate.change.before_ns);
      if (by_steps_) candidate.change.its_steps_ns = before.steps_ns * scale_;
      if (candidate.change.p_value) out.push_back(std::move(candidate));
    }
  }

  // An operator that is new or gone, or that each step calls more often or less.
  void AddCalls(std::vector<Candidate>& out) const {
    constexpr uint64_t kFewestOfKind = 5;
    std::map<std::string, Change> changes;
    auto all = b_.calls;
    all.insert(a_.calls.begin(), a_.calls.end());
    for (const auto& [key, any] : all) {
      const uint64_t steps_a = StepsOfKind(a_, key.first);
      const uint64_t steps_b = StepsOfKind(b_, key.first);
      const std::optional<uint32_t> calls_a = CallsInEveryStep(a_, key, steps_a);
      const std::optional<uint32_t> calls_b = CallsInEveryStep(b_, key, steps_b);
      if (std::min(steps_a, steps_b) < kFewestOfKind || !calls_a || !calls_b || calls_a == calls_b)
        continue;
      const Deviations::Calls& known = (*calls_a != 0 ? a_ : b_).calls.at(key);
      const double call_ns = known.ns / static_cast<double>(known.steps * known.most) *
                             static_cast<double>(steps_a) * scale_;
      Change& change =
          changes.try_emplace(any.name, Change{{CostKind::kOperator, any.name}}).first->second;
      change.before_ns += call_ns * *calls_a;
      change.after_ns += call_ns * *calls_b;
    }
    for (auto& [name, change] : changes) {
      change.p_value = 0;  // Counts that never vary have no noise.
      out.push_back({change, kDeviceFloor, std::abs(change.delta_ns())});
    }
  }

  void AddWaits(std::vector<Candidate>& out) const {
    out.push_back(ByDifference({CostKind::kExposed, "communication"}, a_.exposed, b_.exposed));
    out.push_back(ByDifference({CostKind::kIdle}, a_.idle, b_.idle));
    out.push_back(ByDifference({CostKind::kIdleInRange, "(between steps)"}, a_.gap, b_.gap));
    std::erase_if(out, [](const Candidate& candidate) { return !candidate.change.p_value; });
  }

  void AddKinds(const StepKinds& kinds, std::vector<Candidate>& out) const {
    for (const auto& [number, before] : a_.kinds) {
      const auto after = b_.kinds.find(number);
      if (after == b_.kinds.end()) continue;
      const StepKinds::Kind& kind = kinds.kinds()[number];
      if (kinds.unit() == StepKinds::Unit::kNanoseconds)
        AddBareKind(kind, before, after->second, out);
      const std::vector<double> x = before.series.batches.Means();
      const std::vector<double> y = after->second.series.batches.Means();
      const std::optional<double> p_value = ShiftPValue(x, y);
      if (!p_value) continue;
      for (const auto& [name, share, floor] :
           {std::tuple("p50", 0.5, kKindFloor), {"p99", 0.99, kKindTailFloor}}) {
        const double ns = kind.ns.Quantile(share);
        Change change;
        change.cost.name = name;
        change.step_kind = kind.name;
        change.before_ns = ns;
        change.after_ns = ns * after->second.ratios.Quantile(share) / before.ratios.Quantile(share);
        change.p_value = p_value;
        // One burst can move a quantile, so the typical batch must have moved too: by a tenth as
        // much, for a tail that a few steps in each batch make.
        const double typical_ns =
            ns * (TrimmedMean(y) / TrimmedMean(x) - 1) * (share > 0.5 ? 10 : 1);
        out.push_back({change, floor,
                       std::min(std::abs(change.delta_ns()),
                                change.delta_ns() > 0 ? typical_ns : -typical_ns),
                       true});
      }
    }
  }

  // Many operators can each be slower by too little to count.
  Change TheRest(std::span<const Candidate> judged) const {
    Candidate rest = ByRatio({CostKind::kOperator, "(all the rest)"}, a_.computing, b_.computing,
                             {kDeviceFloor.of_itself, 0.01});
    Change& change = rest.change;
    if (!change.p_value) return {};
    change.after_ns = change.before_ns = 0;
    for (const Candidate& one : judged) {
      if (one.of_steps || one.change.cost.kind != CostKind::kOperator ||
          one.change.verdict != Verdict::kSmall)
        continue;
      change.before_ns += one.change.before_ns;
      change.after_ns += one.change.after_ns;
    }
    change.p_value = std::min(1.0, *change.p_value * static_cast<double>(judged.size() + 1));
    rest.shift_ns = std::abs(change.delta_ns());
    Decide(rest, total_ns());
    return change;
  }

 private:
  // With neither shapes nor loads, operators that are all slower look like more work. So the steps'
  // own times are compared too, with room for a change of mix.
  static void AddBareKind(const StepKinds::Kind& kind, const Deviations::Kind& a,
                          const Deviations::Kind& b, std::vector<Candidate>& out) {
    const std::vector<double> x = a.times.Means();
    const std::vector<double> y = b.times.Means();
    Change change;
    change.cost.name = "mean";
    change.step_kind = kind.name;
    change.before_ns = TrimmedMean(x);
    change.after_ns = TrimmedMean(y);
    change.p_value = ShiftPValue(x, y);
    if (change.p_value) out.push_back({change, kBareKindFloor, std::abs(change.delta_ns()), true});
  }

  static uint64_t StepsOfKind(const Deviations& run, size_t kind) {
    const auto found = run.kinds.find(kind);
    return found == run.kinds.end() ? 0 : found->second.series.count;
  }

  static std::optional<uint32_t> CallsInEveryStep(const Deviations& run,
                                                  std::pair<size_t, uint64_t> key, uint64_t steps) {
    const auto found = run.calls.find(key);
    if (found == run.calls.end()) return 0;
    const Deviations::Calls& calls = found->second;
    return calls.steps == steps && calls.least == calls.most ? std::optional(calls.most)
                                                             : std::nullopt;
  }

  Candidate ByRatio(Cost cost, const Deviations::Series& a, const Deviations::Series& b,
                    Floor floor) const {
    const std::vector<double> x = a.batches.Means();
    const std::vector<double> y = b.batches.Means();
    const double ns = a.ns * scale_;
    const double after_ns = TrimmedMean(x) > 0 ? ns * TrimmedMean(y) / TrimmedMean(x) : ns;
    return {{std::move(cost), ns, after_ns, ShiftPValue(x, y)}, floor, std::abs(after_ns - ns)};
  }

  Candidate ByDifference(Cost cost, const Deviations::Series& a,
                         const Deviations::Series& b) const {
    const std::vector<double> x = a.batches.Means();
    const std::vector<double> y = b.batches.Means();
    const double ns = a.ns * scale_;
    const double shift_ns =
        std::max((TrimmedMean(y) - TrimmedMean(x)) * static_cast<double>(a.count) * scale_, -ns);
    return {{std::move(cost), ns, ns + shift_ns, ShiftPValue(x, y)},
            kFittedHostFloor,
            std::abs(shift_ns)};
  }

  const Deviations& a_;
  const Deviations& b_;
  bool by_steps_;
  double scale_;
};

// The mean time of each wait in some steps of the commonest kind. It takes a pass.
absl::StatusOr<std::map<Cost, double>> WaitsInSteps(std::span<const Source> sources,
                                                    Profile& profile) {
  constexpr size_t kMaxSteps = 512;
  std::vector<Period> steps = profile.steps.Sample();
  std::erase_if(steps, [&](const Period& step) { return profile.kinds.KindOf(step.cell) != 0; });
  std::deque<Inspection> plan;
  const size_t count = std::min(steps.size(), kMaxSteps);
  for (size_t i = 0; i < count; ++i) plan.push_back({steps[i * steps.size() / count]});
  RETURN_IF_ERROR(Inspect(sources, profile, plan));
  std::map<Cost, double> waits;
  for (const Inspection& step : plan) {
    for (const auto& [cost, ns] : step.parts)
      waits[profile.costs[cost]] += ns / static_cast<double>(count);
  }
  return waits;
}

// Calls a change of idle or exposed time after the cause that moved most in its direction.
absl::Status NameWaits(std::span<const Source> before, std::span<const Source> after, Diff& diff) {
  const auto unnamed = [](const Change& change) {
    return change.counts() &&
           (change.cost.kind == CostKind::kIdle || change.cost.kind == CostKind::kExposed);
  };
  if (std::ranges::none_of(diff.changes, unnamed)) return absl::OkStatus();
  ASSIGN_OR_RETURN(auto moves, WaitsInSteps(after, diff.after));
  ASSIGN_OR_RETURN(const auto earlier, WaitsInSteps(before, diff.before));
  for (const auto& [cost, ns] : earlier) moves[cost] -= ns;
  for (Change& change : diff.changes) {
    if (!unnamed(change)) continue;
    const bool idle = IsIdle(change.cost.kind);
    double most_ns = 0;
    for (const auto& [cost, ns] : moves) {
      const bool fits = idle ? IsIdle(cost.kind) || cost.kind == CostKind::kRange
                             : cost.kind == CostKind::kExposed;
      const double along_ns = change.delta_ns() > 0 ? ns : -ns;
      if (!fits || along_ns <= most_ns) continue;
      most_ns = along_ns;
      change.cost = cost;
    }
  }
  return absl::OkStatus();
}

}  // namespace

// Without steps, the sign is that operators were given tensors of another mean size.
bool MixMatters(const Profile& before, const Profile& after) {
  if (HasSteps(before, after)) return before.kinds.varied() && after.kinds.varied();
  std::map<std::string, const Tally*> tallies;
  for (const Amount& op : before.Ranked(CostKind::kOperator))
    tallies[before.costs[op.cost].name] = &before.tallies[op.cost];
  return std::ranges::any_of(after.Ranked(CostKind::kOperator), [&](const Amount& op) {
    const Tally& b = after.tallies[op.cost];
    const Tally* a = tallies[after.costs[op.cost].name];
    if (a == nullptr || !a->sizes_vary || !b.sizes_vary ||
        std::min(a->ns.count(), b.ns.count()) < kFewestSteps)
      return false;
    const double ratio = a->elements / static_cast<double>(a->ns.count()) /
                         (b.elements / static_cast<double>(b.ns.count()));
    return std::abs(ratio - 1) > 0.001;
  });
}

absl::Status CompareLikeForLike(std::span<const Source> before, std::span<const Source> after,
                                Diff& diff) {
  diff.per_step = HasSteps(diff.before, diff.after);
  StepModel model(kModelBytes);
  RETURN_IF_ERROR(LearnRun(before, diff.before, diff.per_step, model));
  ASSIGN_OR_RETURN(const Deviations a,
                   MeasureRun(before, diff.before, diff.per_step, model, diff.before.kinds));
  ASSIGN_OR_RETURN(const Deviations b,
                   MeasureRun(after, diff.after, diff.per_step, model, diff.before.kinds));
  double unlike_ns = b.unlike_ns;
  for (const auto& [key, shape] : b.shapes) unlike_ns += a.shapes.contains(key) ? 0 : shape.ns;
  // Then it is another model, and what little the two share would mislead.
  if (unlike_ns > b.operators_ns / 2) {
    diff.like_for_like = false;
    return absl::OkStatus();
  }
  const Comparison comparison(a, b, diff.per_step);
  std::vector<Candidate> candidates;
  comparison.AddWaits(candidates);
  comparison.AddShapes(diff.before.kinds, candidates);
  comparison.AddCalls(candidates);
  diff.before_ns = diff.after_ns = comparison.total_ns();
  for (const Candidate& candidate : candidates) diff.after_ns += candidate.change.delta_ns();
  comparison.AddKinds(diff.before.kinds, candidates);
  Judge(candidates, diff.before_ns);
  AddTo(diff, candidates);
  if (const Change rest = comparison.TheRest(candidates); rest.counts())
    diff.changes.push_back(rest);
  return NameWaits(before, after, diff);
}

}  // namespace aclprof::report
