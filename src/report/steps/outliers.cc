#include "report/steps/outliers.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "export/symbolizer.h"

namespace aclprof::report {
namespace {

// The usual steps of the same device that are nearest in their work, and then in time.
std::vector<const Period*> LikesOf(const Period& step, std::span<const Period> sample) {
  constexpr size_t kLikes = 3;
  std::vector<std::pair<std::tuple<bool, double, int64_t>, const Period*>> near;
  const auto place = [](const Period& period) { return std::pair(period.capture, period.device); };
  for (auto other = std::ranges::lower_bound(sample, place(step), {}, place);
       other != sample.end() && place(*other) == place(step); ++other) {
    if (!other->usual || other->cell.label != step.cell.label || other->cell.level < 0) continue;
    const double apart = std::round(8 * std::abs(std::log((1 + other->size) / (1 + step.size))));
    near.push_back(
        {{other->cell.phase != step.cell.phase, apart, std::abs(other->start_ns - step.start_ns)},
         &*other});
  }
  const auto last = near.begin() + static_cast<ptrdiff_t>(std::min(kLikes, near.size()));
  std::partial_sort(near.begin(), last, near.end());
  std::vector<const Period*> likes;
  for (auto like = near.begin(); like != last; ++like) likes.push_back(like->second);
  return likes;
}

// How well two are one step on different devices, or 0. Hosts' clocks differ, so between hosts the
// count of collectives decides.
double Match(const Profile& profile, const SlowStep& a, const SlowStep& b) {
  const Period& x = a.period;
  const Period& y = b.period;
  if (x.capture == y.capture && x.thread != 0 && x.thread == y.thread && x.index == y.index)
    return INFINITY;
  if (x.group == 0 || x.group != y.group) return 0;
  const CaptureInfo& one = profile.captures[x.capture].info;
  const CaptureInfo& other = profile.captures[y.capture].info;
  if (one.host != other.host && a.rendezvous && b.rendezvous &&
      a.rendezvous->index == b.rendezvous->index &&
      a.rendezvous->execution == b.rendezvous->execution) {
    return INFINITY;
  }
  const auto shared_ns = static_cast<double>(
      ElapsedNs(std::max(SteadyUnixNs(one, x.start_ns), SteadyUnixNs(other, y.start_ns)),
                std::min(SteadyUnixNs(one, x.end_ns), SteadyUnixNs(other, y.end_ns))));
  return 2 * shared_ns >= std::min(a.excess_ns, b.excess_ns) ? shared_ns : 0;
}

// The part of its excess that is not likely to be a wait for another rank. Ranks wait in a
// collective, or on the host, blocked or spinning, and then mostly between steps.
double OwnNs(const SlowStep& step, const Costs& costs) {
  const double on_host = 1 - step.gap_excess_ns / step.excess_ns / 2;
  double ns = 0;
  for (const Cause& cause : step.causes) {
    const CostKind kind = costs[cause.cost].kind;
    if (kind == CostKind::kExposed) continue;
    const bool certain =
        cause.is_held_up() || kind == CostKind::kOperator || kind == CostKind::kSlowDevice;
    ns += cause.ns * (certain ? 1 : on_host * (cause.state == ThreadState::kBusy ? 0.8 : 0.6));
  }
  return ns;
}

// Of those that are about as likely, the first to go on is the one that woke the others.
size_t Culprit(const Profile& profile, std::span<const SlowStep> steps) {
  double most_ns = 0;
  for (const SlowStep& step : steps) most_ns = std::max(most_ns, OwnNs(step, profile.costs));
  const auto order = [&](const SlowStep& step) {
    const Period& period = step.period;
    const int64_t start_ns = period.start_ns + (step.has_gap() ? period.gap_ns : 0);
    return std::pair(OwnNs(step, profile.costs) < 0.85 * most_ns,
                     SteadyUnixNs(profile.captures[period.capture].info, start_ns));
  };
  return std::ranges::min_element(steps, {}, order) - steps.begin();
}

// If those that are slow all waited, it is the one rank that is not among them.
std::optional<uint32_t> LateRank(const Profile& profile, const Outlier& outlier) {
  const auto waited = [&](const SlowStep& step) {
    return OwnNs(step, profile.costs) < step.excess_ns / 5;
  };
  const auto group = profile.ranks.find(outlier.period.group);
  if (group == profile.ranks.end()) return std::nullopt;
  if (!waited(outlier)) return outlier.peers.empty() ? std::nullopt : outlier.rank;
  std::set<uint32_t> others;
  for (const auto& [place, rank] : group->second) others.insert(rank);
  others.erase(outlier.rank.value_or(kUnset));
  for (const SlowStep& peer : outlier.peers) others.erase(peer.rank.value_or(kUnset));
  return others.size() == 1 ? std::optional(*others.begin()) : std::nullopt;
}

// Takes the best match on each other device out of `rest`.
std::vector<SlowStep> Gather(const Profile& profile, SlowStep step, std::span<SlowStep> rest) {
  std::map<std::pair<uint32_t, uint32_t>, std::pair<double, SlowStep*>> best;
  for (SlowStep& other : rest) {
    const std::pair place(other.period.capture, other.period.device);
    if (other.excess_ns == 0 || place == std::pair(step.period.capture, step.period.device))
      continue;
    const double match = Match(profile, step, other);
    if (match > 0 && match > best[place].first) best[place] = {match, &other};
  }
  std::vector<SlowStep> together = {std::move(step)};
  for (const auto& [place, match] : best) together.push_back(std::exchange(*match.second, {}));
  return together;
}

}  // namespace

OutlierSearch::OutlierSearch(Profile& profile, std::deque<Inspection>& plan) : profile_(profile) {
  const std::vector<Period> sample = profile.steps.Sample();
  std::map<Period, const Inspection*> planned;
  const auto inspect = [&](const Period& period) {
    const Inspection*& inspection = planned[period];
    if (inspection == nullptr)
      inspection = &plan.emplace_back(Inspection{period, Inspection::kHost});
    return inspection;
  };
  for (const Suspect& suspect : profile.suspects.Sorted()) {
    Case& added = cases_.emplace_back(Case{suspect, inspect(suspect.period)});
    for (const Period* like : LikesOf(suspect.period, sample)) {
      added.likes.push_back(inspect(suspect.has_gap() ? like->WithGap() : *like));
    }
  }
}

std::vector<SlowStep> OutlierSearch::Explain() {
  Symbolizer symbolizer;
  std::vector<SlowStep> steps;
  for (const Case& one : cases_) {
    SlowStep& step = steps.emplace_back(
        SlowStep{one.suspect, CausesOf(one.suspect, *one.inspection, one.likes, profile_.costs)});
    const Period& period = step.period;
    step.rank = profile_.RankOf(period);
    double held_up_ns = 0;
    for (Cause& cause : step.causes) {
      if (cause.is_held_up()) held_up_ns += cause.ns;
      const auto stack = profile_.stacks.find({period.capture, cause.stack});
      if (stack == profile_.stacks.end()) continue;
      for (const CallStack::Frame& frame : stack->second.frames) {
        cause.frames.push_back(symbolizer.Describe(frame));
      }
    }
    if (2 * held_up_ns > step.excess_ns) step.doubtful = false;
  }
  return steps;
}

Outliers OutlierSearch::Finish() {
  Outliers outliers;
  std::vector<SlowStep> steps = Explain();
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].excess_ns == 0) continue;  // It was gathered.
    std::vector<SlowStep> together =
        Gather(profile_, std::move(steps[i]), std::span(steps).subspan(i + 1));
    // A pause is a stall if another rank had to wait for about as long.
    const double longest_ns = together.front().excess_ns;
    if (std::ranges::none_of(together, [=](const SlowStep& step) {
          return !step.doubtful && 2 * step.excess_ns > longest_ns;
        })) {
      ++outliers.pauses;
      outliers.longest_pause_ns = std::max(outliers.longest_pause_ns, longest_ns);
      std::erase_if(together, [](const SlowStep& step) { return step.doubtful; });
      if (together.empty()) continue;
    }
    const auto culprit = together.begin() + static_cast<ptrdiff_t>(Culprit(profile_, together));
    Outlier& outlier = outliers.steps.emplace_back(Outlier{std::move(*culprit)});
    together.erase(culprit);
    outlier.peers = std::move(together);
    std::ranges::stable_sort(outlier.peers, {}, &SlowStep::rank);
    outlier.late_rank = LateRank(profile_, outlier);
  }
  std::ranges::stable_sort(outliers.steps, std::greater(), &Outlier::excess_ns);
  return outliers;
}

}  // namespace aclprof::report
