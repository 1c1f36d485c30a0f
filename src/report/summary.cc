#include "report/summary.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

using Sentences = std::vector<std::string>;

std::string Mention(const Cost& cost) {
  constexpr size_t kMaxMention = 90;
  return Fit(cost.Phrase(), kMaxMention);
}

void SayOfSteps(const Report& report, Sentences& out) {
  if (!report.has_steps()) return;
  const Histogram& steps = report.profile.steps.durations();
  if (steps.count() == 1) return out.push_back("The one step takes " + Time(steps.max()) + ".");
  std::string text = absl::StrFormat("Steps take %s at p50 and %s at p99.",
                                     Time(steps.Quantile(0.5)), Time(steps.Quantile(0.99)));
  if (report.tail_excess_ns < report.median().period.ns() / 20) {
    return out.push_back(text + " The slowest are within 5% of the median one.");
  }
  absl::StrAppendFormat(&text, " The slowest %s %s more than the median one",
                        report.tail_count == 1 ? "takes" : absl::StrCat(report.tail_count, " take"),
                        Time(report.tail_excess_ns));
  const char* joint = ":";
  for (const Amount& part : First(report.tail_excess, 2)) {
    if (part.ns < report.tail_excess_ns / 5) break;
    absl::StrAppendFormat(&text, "%s %s of it is %s", std::exchange(joint, ", and"),
                          Time(std::min(part.ns, report.tail_excess_ns)),
                          Mention(report.profile.costs[part.cost]));
  }
  out.push_back(text + ".");
}

void SayOfRanks(const Profile& profile, Sentences& out) {
  for (const RankWaits::Group& group : profile.rank_waits.Groups()) {
    const auto slow = std::find_if(group.ranks.begin(), group.ranks.end(),
                                   [&](const auto& rank) { return rank.rank == group.slow_rank; });
    if (slow == group.ranks.end()) continue;
    double others_ns = -slow->elapsed_ns;
    for (const RankWaits::Rank& rank : group.ranks) others_ns += rank.elapsed_ns;
    out.push_back(absl::StrFormat(
        "Rank %d (device %d) is the slow one in group %s: the others spend %s each in collectives, "
        "and it %s.",
        slow->rank, slow->device, Fit(GroupName(group), kColumns / 2),
        Time(others_ns / static_cast<double>(group.ranks.size() - 1)), Time(slow->elapsed_ns)));
  }
}

void SayOfDevices(const Profile& profile, Sentences& out) {
  if (!profile.has_devices()) {
    if (profile.Count(CostKind::kTask) != 0)
      out.emplace_back("No task is known to be an operator, so device time is not split.");
    return;
  }
  const TimeSplit time = profile.Total();
  std::string text = "Device time is " + Percent(time.computing_ns(), time.total_ns) + " compute";
  if (time.exposed_ns > 0) {
    absl::StrAppend(&text, ", ", Percent(time.exposed_ns, time.total_ns), " exposed communication");
  }
  absl::StrAppend(&text, " and ", Percent(time.idle_ns, time.total_ns), " idle");
  const std::vector<Amount> causes = profile.Ranked(CostKind::kIdleInRange, CostKind::kIdleCopying);
  if (!causes.empty() && causes[0].ns >= time.total_ns / 50) {
    absl::StrAppendFormat(&text, "; %s is %s", Percent(causes[0].ns, time.total_ns),
                          Mention(profile.costs[causes[0].cost]));
  }
  out.push_back(text + ".");
}

void SayOfHeaviest(const Profile& profile, Sentences& out) {
  const std::vector<Amount> ranked =
      profile.Ranked(profile.has_devices() ? CostKind::kOperator : CostKind::kRange);
  if (ranked.empty()) return;
  const CostId cost = ranked[0].cost;
  std::string text = absl::StrFormat("The heaviest is %s, with %s", Mention(profile.costs[cost]),
                                     Time(ranked[0].ns));
  if (const auto bound = profile.BoundOf(cost)) {
    absl::StrAppendFormat(&text, "; its busiest pipe is %s, at %s", bound->pipe,
                          Percent(bound->ratio, 1));
  }
  out.push_back(text + ".");
}

void SayOfClocks(const Profile& profile, Sentences& out) {
  constexpr int64_t kLeastWorthSaying = 1000;
  int64_t error_ns = 0;
  for (const Profile::Capture& capture : profile.captures) {
    for (const auto& [device, ns] : capture.clock_errors_ns) error_ns = std::max(error_ns, ns);
  }
  if (error_ns < kLeastWorthSaying) return;
  out.push_back(absl::StrFormat(
      "The clocks of host and device disagree: tasks seem to start up to %s before their launch. "
      "Times are left as recorded, and the causes of idle time allow for it.",
      Time(static_cast<double>(error_ns))));
}

}  // namespace

std::vector<std::string> Summary(const Report& report) {
  Sentences out;
  SayOfSteps(report, out);
  SayOfRanks(report.profile, out);
  SayOfDevices(report.profile, out);
  SayOfHeaviest(report.profile, out);
  SayOfClocks(report.profile, out);
  if (report.profile.spans == 0) out.emplace_back("No task, call or range was recorded.");
  if (report.profile.has_losses()) out.emplace_back("Some records were lost: see the losses.");
  return out;
}

}  // namespace aclprof::report
