#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "report/advice/rules/rules.h"

namespace aclprof::report {
namespace {

struct Lateness {
  const RankWaits::Group* group = nullptr;
  double waited = 0;            // As a part of one device's time in the group's collectives.
  std::vector<uint32_t> ranks;  // Those that wait less than half as long.
};

Lateness LatenessOf(const Subject& subject, uint64_t id) {
  const auto group = std::ranges::find(subject.groups, id, &RankWaits::Group::id);
  const auto places = subject.profile.ranks.find(id);
  if (group == subject.groups.end() || places == subject.profile.ranks.end()) return {};
  const auto place = places->second.find({subject.log.capture, subject.log.device});
  if (place == places->second.end()) return {};
  const auto own = std::ranges::find(group->ranks, place->second, &RankWaits::Rank::rank);
  if (own == group->ranks.end() || own->elapsed_ns <= 0) return {};

  // The rank that is held least arrives last.
  const auto held = [](const RankWaits::Rank& rank) {
    return rank.held_ns / static_cast<double>(rank.collectives);
  };
  const double least_ns = held(*std::ranges::min_element(group->ranks, {}, held));
  const double wait_ns = held(*own) - least_ns;
  Lateness lateness{&*group, wait_ns * static_cast<double>(own->collectives) / own->elapsed_ns};
  for (const RankWaits::Rank& rank : group->ranks) {
    if (held(rank) - least_ns < wait_ns / 2) lateness.ranks.push_back(rank.rank);
  }
  constexpr double kLeastWaited = 0.1;
  return lateness.waited >= kLeastWaited ? lateness : Lateness();
}

}  // namespace

double LateShare(const Subject& subject, uint64_t group) {
  return group == 0 ? 0 : LatenessOf(subject, group).waited;
}

const Rule kLateRankRule{
    "late_rank", Rule::Topic::kCommunication, "A late rank",
    "Report on that rank alone to see what holds it up: more work than its peers, a slower device, "
    "or a busy host.",
    [](const Subject& subject) -> Finding {
      constexpr size_t kRanksNamed = 8;
      const Savings savings = subject.Shorten([&](const Activity& activity, const Runs& runs) {
        return runs.ns * LateShare(subject, activity.group);
      });
      if (savings.heaviest == nullptr) return {};
      const Lateness lateness = LatenessOf(subject, savings.heaviest->group);
      const bool one = lateness.ranks.size() == 1;
      return {savings.gain_ns,
              absl::StrFormat("%s %s %s last in group %s. That wait is %s of this rank's time in "
                              "the group's collectives.",
                              one ? "Rank" : "Ranks",
                              absl::StrJoin(First(lateness.ranks, kRanksNamed), ", "),
                              one ? "arrives" : "arrive", Fit(GroupName(*lateness.group), kColumns),
                              Percent(lateness.waited, 1))};
    }};

}  // namespace aclprof::report
