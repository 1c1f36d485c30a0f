#include "report/report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "export/symbolizer.h"
#include "report/layout.h"
#include "report/summary.h"

namespace aclprof::report {
namespace {

constexpr size_t kMaxTail = 32;

size_t TailCount(const Profile& profile) {
  return std::min<size_t>((profile.steps.durations().count() + 99) / 100, kMaxTail);
}

std::vector<Period> WholeCaptures(const Profile& profile) {
  std::vector<Period> periods;
  for (uint32_t i = 0; i < profile.captures.size() && periods.size() < Report::kMaxTimelines; ++i) {
    const Profile::Capture& capture = profile.captures[i];
    if (capture.readable && capture.ns() > 0) {
      periods.push_back({i, kNoDevice, capture.first_ns, capture.last_ns});
    }
  }
  return periods;
}

std::vector<Period> MedianAndSlowest(const Profile& profile, size_t top) {
  std::vector<Period> periods = {profile.steps.Median()};
  const size_t wanted = std::max(TailCount(profile), std::min(top, kMaxTail));
  for (const Period& step : profile.steps.Slowest()) {
    if (periods.size() <= wanted && step.ns() > periods.front().ns()) periods.push_back(step);
  }
  return periods;
}

bool IsAmong(const Period& step, const std::vector<Period>& periods) {
  return std::ranges::count(periods, step) != 0;
}

void AddOutliers(const Outliers& outliers, std::vector<Period>& periods) {
  constexpr size_t kMaxOutliers = 24;
  for (const Outlier& outlier : First(outliers.steps, kMaxOutliers)) {
    if (!IsAmong(outlier.period, periods)) periods.push_back(outlier.period);
  }
}

// The same time on the other devices of its group, those that were slow with it first.
std::vector<Period> PeersOf(const Report& report, const Period& step) {
  constexpr size_t kMaxPeers = 7;
  const Profile& profile = report.profile;
  std::vector<Period> peers;
  const auto add = [&](uint32_t capture, uint32_t device) {
    const auto is_there = [&](const Period& p) {
      return p.capture == capture && p.device == device;
    };
    if (peers.size() == kMaxPeers || is_there(step) || std::ranges::any_of(peers, is_there)) return;
    const int64_t shift_ns =
        ElapsedNs(profile.OffsetNs(capture, 0), profile.OffsetNs(step.capture, 0));
    const Period peer{.capture = capture,
                      .device = device,
                      .start_ns = step.start_ns + shift_ns,
                      .end_ns = step.end_ns + shift_ns,
                      .group = step.group};
    const Profile::Capture& there = profile.captures[capture];
    if (peer.start_ns < there.last_ns && peer.end_ns > there.first_ns) peers.push_back(peer);
  };
  const auto outlier = std::ranges::find(report.outliers.steps, step, &Outlier::period);
  if (outlier != report.outliers.steps.end()) {
    for (const SlowStep& peer : outlier->peers) add(peer.period.capture, peer.period.device);
  }
  if (const auto group = profile.ranks.find(step.group); group != profile.ranks.end()) {
    for (const auto& [place, rank] : group->second) add(place.first, place.second);
  }
  return peers;
}

// As many as the budget has room for, spread over the run.
void AddOtherSteps(const Profile& profile, std::vector<Period>& periods) {
  // Twice the mean, because each gets an equal part of the budget and steps differ.
  const uint64_t spans_each = 2 * profile.spans / profile.steps.durations().count() + 1;
  const size_t ranks = profile.ranks.empty() ? 1 : profile.ranks.begin()->second.size();
  const size_t room =
      std::min<size_t>(Report::kMaxSpans / spans_each / ranks, Report::kMaxTimelines);
  std::vector<Period> others = profile.steps.Sample();
  std::erase_if(others, [&](const Period& step) { return IsAmong(step, periods); });
  const size_t count = std::min(others.size(), room - std::min(room, periods.size()));
  for (size_t i = 0; i < count; ++i) periods.push_back(others[i * others.size() / count]);
}

// Of the mean of `steps` over `median`. What explains under a fiftieth of it is left out.
std::vector<Amount> ExcessOf(std::span<const Report::Detail> steps, const Inspection& median) {
  absl::flat_hash_map<CostId, double> excess;
  for (const Inspection& step : steps) {
    for (const auto& [cost, ns] : step.parts)
      excess[cost] += ns / static_cast<double>(steps.size());
  }
  for (const auto& [cost, ns] : median.parts) excess[cost] -= ns;
  std::vector<Amount> amounts;
  double total_ns = 0;
  for (const auto& [cost, ns] : excess) {
    if (ns < 1) continue;
    amounts.push_back({cost, ns});
    total_ns += ns;
  }
  SortAmounts(amounts);
  while (amounts.size() > 1 && amounts.back().ns < total_ns / 50) amounts.pop_back();
  return amounts;
}

void ExplainSteps(Report& report) {
  for (Report::Detail& step : report.details) step.excess = ExcessOf({&step, 1}, report.median());
  report.tail_count = std::min(TailCount(report.profile), report.slowest_count);
  const auto tail = report.slowest().first(report.tail_count);
  report.tail_excess = ExcessOf(tail, report.median());
  for (const Inspection& step : tail) {
    report.tail_excess_ns +=
        (step.period.ns() - report.median().period.ns()) / static_cast<double>(tail.size());
  }
}

std::vector<Report::Stack> HeaviestStacks(const Profile& profile, size_t top) {
  std::vector<std::pair<decltype(profile.sites)::key_type, Profile::Site>> sites(
      profile.sites.begin(), profile.sites.end());
  std::stable_sort(sites.begin(), sites.end(),
                   [](const auto& a, const auto& b) { return a.second.ns > b.second.ns; });
  Symbolizer symbolizer;
  std::vector<Report::Stack> stacks;
  for (const auto& [key, site] : sites) {
    const auto [capture, id, cost] = key;
    const auto found = profile.stacks.find({capture, id});
    if (found == profile.stacks.end()) continue;
    if (stacks.size() == top) break;
    stacks.push_back({cost, site});
    for (const CallStack::Frame& frame : found->second.frames) {
      stacks.back().frames.push_back(symbolizer.Describe(frame));
    }
  }
  return stacks;
}

absl::StatusOr<std::vector<const Request*>> RequestsToFollow(const RequestLog& log,
                                                             const ReportOptions& options) {
  if (options.request.empty()) return log.Slowest(std::min(options.top, kMaxTail));
  if (const Request* found = log.Find(options.request)) return std::vector{found};
  return absl::NotFoundError(absl::StrCat("no request has the id \"", options.request, "\"",
                                          log.count() == 0 ? ": none was declared" : ""));
}

// Fills in `plan`, and what it adds to that. Following requests takes a second pass.
absl::Status FindOutliersAndWaits(std::span<const Source> sources, const ReportOptions& options,
                                  std::deque<Inspection>& plan, Report& report) {
  ASSIGN_OR_RETURN(const auto requests, RequestsToFollow(report.profile.requests, options));
  OutlierSearch search(report.profile, plan);
  RequestTracer tracer(report.profile, requests);
  RETURN_IF_ERROR(Inspect(sources, report.profile, plan));
  for (uint32_t capture = 0; capture < sources.size(); ++capture) {
    if (EventSink* sink = tracer.SinkFor(capture)) RETURN_IF_ERROR(sources[capture].replay(*sink));
  }
  report.outliers = search.Finish();
  report.requests = tracer.Finish(report.outliers);
  return absl::OkStatus();
}

// Which steps the page shows is known only after the outliers are.
absl::Status AddTimelines(std::span<const Source> sources, std::vector<Period> periods,
                          Report& report) {
  if (report.has_steps()) {
    AddOutliers(report.outliers, periods);
    AddOtherSteps(report.profile, periods);
  } else {
    periods = WholeCaptures(report.profile);
  }
  std::deque<Inspection> plan;
  std::vector<size_t> peer_counts;
  for (const Period& period : periods) {
    plan.push_back({period});
    const std::vector<Period> peers = PeersOf(report, period);
    for (const Period& peer : peers) plan.push_back({peer});
    peer_counts.push_back(peers.size());
  }
  for (Inspection& inspection : plan) inspection.max_spans = Report::kMaxSpans / plan.size();
  RETURN_IF_ERROR(Inspect(sources, report.profile, plan));
  auto next = std::make_move_iterator(plan.begin());
  for (const size_t count : peer_counts) {
    report.details.push_back({*next++});
    while (report.details.back().peers.size() < count)
      report.details.back().peers.push_back(*next++);
  }
  return absl::OkStatus();
}

}  // namespace

bool Report::compares_with_median() const {
  return outliers.steps.empty() &&
         (!profile.kinds.varied() || profile.steps.durations().count() < kFewestToLearnFrom);
}

absl::StatusOr<Report> MakeReport(std::span<const Source> sources, const ReportOptions& options) {
  Report report{.of_one_request = !options.request.empty()};
  ASSIGN_OR_RETURN(report.profile, MakeProfile(sources, options.request));
  std::vector<Period> periods;
  if (report.has_steps()) {
    periods = MedianAndSlowest(report.profile, options.top);
    report.slowest_count = periods.size() - 1;
  }
  std::deque<Inspection> plan;
  if (!options.timelines) {
    for (const Period& period : periods) plan.push_back({period});
  }
  RETURN_IF_ERROR(FindOutliersAndWaits(sources, options, plan, report));
  if (options.timelines) {
    RETURN_IF_ERROR(AddTimelines(sources, periods, report));
  } else {
    for (size_t i = 0; i < periods.size(); ++i) report.details.push_back({std::move(plan[i])});
  }
  if (report.has_steps()) ExplainSteps(report);
  report.stacks = HeaviestStacks(report.profile, options.top);
  report.roofline = Roofline::Of(report.profile, options.peaks);
  report.advice = Advise(report.profile, report.roofline);
  report.summary = Summary(report);
  return report;
}

}  // namespace aclprof::report
