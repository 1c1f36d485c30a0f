#include "report/report.h"

#include <algorithm>

#include "base/status_macros.h"
#include "export/symbolizer.h"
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

// As many as the budget has room for, spread over the run.
void AddOtherSteps(const Profile& profile, std::vector<Period>& periods) {
  // Twice the mean, because each gets an equal part of the budget and steps differ.
  const uint64_t spans_each = 2 * profile.spans / profile.steps.durations().count() + 1;
  const size_t room = std::min<size_t>(Report::kMaxSpans / spans_each, Report::kMaxTimelines);
  std::vector<Period> others = profile.steps.Sample();
  std::erase_if(others, [&](const Period& step) {
    return std::find(periods.begin(), periods.end(), step) != periods.end();
  });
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

}  // namespace

absl::StatusOr<Report> MakeReport(std::span<const Source> sources, const ReportOptions& options) {
  Report report;
  ASSIGN_OR_RETURN(report.profile, MakeProfile(sources, options.step_range));
  std::vector<Period> periods;
  if (report.has_steps()) {
    periods = MedianAndSlowest(report.profile, options.top);
    report.slowest_count = periods.size() - 1;
    if (options.timelines) AddOtherSteps(report.profile, periods);
  } else if (options.timelines) {
    periods = WholeCaptures(report.profile);
  }
  const size_t max_spans =
      options.timelines && !periods.empty() ? Report::kMaxSpans / periods.size() : 0;
  ASSIGN_OR_RETURN(auto inspections, Inspect(sources, report.profile, periods, max_spans));
  for (Inspection& inspection : inspections) report.details.push_back({std::move(inspection)});
  if (report.has_steps()) ExplainSteps(report);
  report.stacks = HeaviestStacks(report.profile, options.top);
  report.summary = Summary(report);
  return report;
}

}  // namespace aclprof::report
