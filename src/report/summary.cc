#include "report/summary.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

using Sentences = std::vector<std::string>;

constexpr size_t kMaxMention = 90;

std::string Mention(const Cost& cost) { return Fit(cost.Phrase(), kMaxMention); }

void SayOfHangs(const Profile& profile, Sentences& out) {
  constexpr size_t kRanksNamed = 8;
  const auto named = [](const std::vector<uint32_t>& ranks) {
    return absl::StrCat(ranks.size() == 1 ? "rank " : "ranks ",
                        absl::StrJoin(First(ranks, kRanksNamed), ", "),
                        ranks.size() > kRanksNamed ? " and others" : "");
  };
  for (const auto& [group, hang] : profile.hangs) {
    std::string text = absl::StrFormat(
        "Collective %s is hung: %s had waited in it for %s", Fit(hang.collective, kMaxMention),
        named({hang.arrived.begin(), hang.arrived.end()}), Time(hang.waited_ns));
    std::vector<uint32_t> absent = hang.Absent();
    if (absent.empty()) text += ", and no rank is missing";
    // Of a rank without a capture, nothing is known; but some rank did not come.
    std::vector<uint32_t> unknown = absent;
    if (const auto seen = profile.ranks.find(group); seen != profile.ranks.end()) {
      for (const auto& [place, rank] : seen->second) std::erase(unknown, rank);
    }
    if (absent.size() == 1) unknown.clear();
    for (const uint32_t rank : unknown) std::erase(absent, rank);
    if (!absent.empty()) absl::StrAppend(&text, ", and ", named(absent), " never arrived");
    if (!unknown.empty()) absl::StrAppend(&text, "; there is no capture of ", named(unknown));
    out.push_back(text + ".");
  }
}

// "took 6.10 ms where 1.10 ms was expected: 5.00 ms of that is ..."
std::string Explanation(const Profile& profile, const Outlier& outlier) {
  const Period& period = outlier.period;
  std::string text =
      absl::StrFormat("%s %s where %s was expected", outlier.open ? "had not ended after" : "took",
                      Time(period.ns()), Time(period.expected_ns));
  if (outlier.has_gap()) text += ", with the time before it";
  if (outlier.late_rank) absl::StrAppend(&text, ". Rank ", *outlier.late_rank, " was late");
  const char* joint = ":";
  for (const Cause& cause : First(outlier.causes, 2)) {
    if (&cause != outlier.causes.data() && cause.ns < outlier.excess_ns / 5) break;
    absl::StrAppendFormat(&text, "%s %s is %s", std::exchange(joint, "; and"), Time(cause.ns),
                          Fit(cause.Phrase(profile.costs), kMaxMention));
    if (!cause.frames.empty()) absl::StrAppend(&text, " (", Fit(cause.frames[0], kMaxMention), ")");
  }
  return text + ".";
}

void SayOfOutliers(const Report& report, Sentences& out) {
  const Profile& profile = report.profile;
  const std::vector<Outlier>& steps = report.outliers.steps;
  const std::string worst = Explanation(profile, steps[0]);
  if (steps.size() == 1) {
    return out.push_back(absl::StrFormat("One step was slow for its work. Step %d %s",
                                         steps[0].period.index, worst));
  }
  out.push_back(absl::StrFormat("%s%d steps were slow for their work. The worst, step %d, %s",
                                profile.suspects.left_out() != 0 ? "Over " : "", steps.size(),
                                steps[0].period.index, worst));
  std::map<std::string, double> causes;
  double total_ns = 0;
  for (const Outlier& step : steps) {
    total_ns += step.excess_ns;
    for (const Cause& cause : step.causes) causes[cause.Summary(profile.costs)] += cause.ns;
  }
  const auto& [phrase, ns] =
      *std::ranges::max_element(causes, {}, [](const auto& sum) { return sum.second; });
  out.push_back(absl::StrFormat("Together they lost %s, and %s of that is %s.", Time(total_ns),
                                Percent(ns, total_ns), Fit(phrase, kMaxMention)));
}

std::string TailAgainstMedian(const Report& report) {
  if (report.tail_excess_ns < report.median().period.ns() / 20)
    return " The slowest are within 5% of the median one.";
  std::string text =
      absl::StrFormat(" The slowest %s %s more than the median one",
                      report.tail_count == 1 ? "takes" : absl::StrCat(report.tail_count, " take"),
                      Time(report.tail_excess_ns));
  const char* joint = ":";
  for (const Amount& part : First(report.tail_excess, 2)) {
    if (part.ns < report.tail_excess_ns / 5) break;
    absl::StrAppendFormat(&text, "%s %s of it is %s", std::exchange(joint, ", and"),
                          Time(std::min(part.ns, report.tail_excess_ns)),
                          Mention(report.profile.costs[part.cost]));
  }
  return text + ".";
}

void SayOfSteps(const Report& report, Sentences& out) {
  constexpr size_t kKindsNamed = 3;
  if (!report.has_steps()) return;
  const Profile& profile = report.profile;
  const Histogram& steps = profile.steps.durations();
  if (steps.count() == 1) return out.push_back("The one step takes " + Time(steps.max()) + ".");
  std::string text = absl::StrFormat("Steps take %s at p50 and %s at p99.",
                                     Time(steps.Quantile(0.5)), Time(steps.Quantile(0.99)));
  if (!report.outliers.steps.empty()) {
    SayOfOutliers(report, out);
  } else if (steps.count() >= Report::kFewestToLearnFrom && profile.hangs.empty()) {
    text = "No step stands out from what its work usually takes. " + text;
  }
  if (report.compares_with_median()) {
    text += TailAgainstMedian(report);
  } else if (profile.kinds.kinds().size() > 1) {
    const char* joint = " By kind, p50 is";
    for (const StepKinds::Kind& kind : First(profile.kinds.kinds(), kKindsNamed)) {
      absl::StrAppendFormat(&text, "%s %s for %s (%d)", std::exchange(joint, ","),
                            Time(kind.ns.Quantile(0.5)), Fit(kind.name, kMaxMention),
                            kind.ns.count());
    }
    text += ".";
  }
  out.push_back(text);
}

void SayOfAdvice(const std::vector<Advice>& advice, Sentences& out) {
  constexpr const char* kPlaces[] = {"Fix first", "Second", "Third"};
  for (size_t i = 0; i < std::min(advice.size(), std::size(kPlaces)); ++i) {
    std::string title = advice[i].rule->title;
    title[0] = absl::ascii_tolower(title[0]);
    out.push_back(absl::StrFormat("%s: %s, for %s.", kPlaces[i], title, advice[i].Gain()));
  }
}

void SayOfRequests(const RequestLog& log, Sentences& out) {
  const RequestLog::Times& times = log.times();
  if (times.first_token.count() == 0) return;
  std::string text = absl::StrFormat("At p99, a request waits %s for its first token",
                                     Time(times.first_token.Quantile(0.99)));
  if (times.between_tokens.count() != 0)
    absl::StrAppend(&text, " and ", Time(times.between_tokens.Quantile(0.99)), " between tokens");
  out.push_back(text + ".");
}

std::string OfOneRequest(const RequestTrace& trace) {
  const Request& request = trace.request;
  std::string text =
      absl::StrFormat("Request %s %s %s.", Fit(request.id, kMaxMention),
                      request.total_ns() ? "took" : "was seen for", Time(request.life_ns()));
  if (!request.served_ns) text += " No step was declared to serve it.";
  const std::vector<RequestTrace::Wait> waits = trace.WaitsForOthers();
  if (waits.empty()) return text;
  return absl::StrFormat("%s %s waited longest, %s, for %s.", text,
                         request.served_ns ? "Beside its own work, it" : "It", Time(waits[0].ns),
                         Fit(waits[0].Phrase(), kMaxMention));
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
      profile.has_devices() ? profile.Ranked(CostKind::kOperator, CostKind::kCollective)
                            : profile.Ranked(CostKind::kRange);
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
  if (report.of_one_request) return {OfOneRequest(report.requests.front())};
  SayOfHangs(report.profile, out);
  // Steps that were slow for their work are what moved p99, so they outrank what slows every step.
  const bool has_outliers = !report.outliers.steps.empty();
  if (has_outliers) SayOfSteps(report, out);
  SayOfAdvice(report.advice, out);
  if (!has_outliers) SayOfSteps(report, out);
  SayOfRequests(report.profile.requests, out);
  SayOfRanks(report.profile, out);
  SayOfDevices(report.profile, out);
  SayOfHeaviest(report.profile, out);
  SayOfClocks(report.profile, out);
  if (!report.has_steps() && report.profile.has_devices() &&
      report.profile.Count(CostKind::kRange) != 0) {
    out.emplace_back(
        "No steps were found. To see which were slow, name their range with --step-range.");
  }
  if (report.profile.spans == 0)
    out.emplace_back("No task, call or range was recorded, or none lies in the chosen window.");
  if (report.profile.has_losses()) out.emplace_back("Some records were lost: see the losses.");
  return out;
}

}  // namespace aclprof::report
