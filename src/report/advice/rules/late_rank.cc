#include "absl/strings/str_format.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {
namespace {

// As parts of one device's time in a group's collectives.
struct Lateness {
  const RankWaits::Group* group = nullptr;
  double waited = 0;
  double recoverable = 0;  // Beyond this, the next slowest rank holds the others up.
};

Lateness LatenessOf(const Subject& subject, uint64_t id) {
  const auto group = std::ranges::find(subject.groups, id, &RankWaits::Group::id);
  const auto places = subject.profile.ranks.find(id);
  if (group == subject.groups.end() || !group->slow_rank || places == subject.profile.ranks.end())
    return {};
  const auto place = places->second.find({subject.log.capture, subject.log.device});
  if (place == places->second.end()) return {};
  const auto own = std::ranges::find(group->ranks, place->second, &RankWaits::Rank::rank);
  const auto slow = std::ranges::find(group->ranks, *group->slow_rank, &RankWaits::Rank::rank);
  if (own == group->ranks.end() || own == slow || own->elapsed_ns <= 0) return {};

  const auto mean = [](const RankWaits::Rank& rank, double ns) {
    return ns / static_cast<double>(rank.collectives);
  };
  const auto wait_of = [&](const RankWaits::Rank& rank) {
    return (mean(rank, rank.held_ns) - mean(*slow, slow->held_ns)) / mean(*own, own->elapsed_ns);
  };
  Lateness lateness{&*group, wait_of(*own), wait_of(*own)};
  for (const RankWaits::Rank& rank : group->ranks) {
    if (&rank != &*slow) lateness.recoverable = std::min(lateness.recoverable, wait_of(rank));
  }
  return lateness;
}

}  // namespace

double LateShare(const Subject& subject, uint64_t group) {
  return LatenessOf(subject, group).waited;
}

const Rule kLateRankRule{
    "late_rank", "A late rank",
    "Report on that rank alone to see what holds it up: more work than its peers, a slower device, "
    "or a busy host.",
    [](const Subject& subject) -> Finding {
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        return activity.group == 0 ? 0 : runs.ns * LatenessOf(subject, activity.group).recoverable;
      });
      if (savings.heaviest == nullptr) return {};
      const Lateness lateness = LatenessOf(subject, savings.heaviest->group);
      return {
          savings.gain_ns,
          absl::StrFormat("Rank %d arrives last in group %s. Waiting for it is %s of this "
                          "rank's time in that group's collectives.",
                          lateness.group->slow_rank.value_or(0),
                          Fit(GroupName(*lateness.group), kColumns), Percent(lateness.waited, 1))};
    }};

}  // namespace aclprof::report
