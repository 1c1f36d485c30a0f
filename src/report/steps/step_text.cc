#include "report/steps/step_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

// By Step::Source.
constexpr const char* kSourceWords[] = {"user ranges", "model calls", "model executions",
                                        "step marks", "declared steps"};
// By StepKinds::Unit.
constexpr const char* kUnitWords[] = {"compute", "rows", "tokens"};

std::vector<std::string> Figures(const Histogram& ns) {
  return {absl::StrCat(ns.count()), Time(ns.min()), Time(ns.Quantile(0.5)), Time(ns.Quantile(0.99)),
          Time(ns.max())};
}

std::string StartOf(const Profile& profile, const Period& step) {
  return Time(static_cast<double>(profile.OffsetNs(step.capture, step.start_ns)));
}

void AppendKinds(std::string& out, const Profile& profile, size_t top) {
  const StepKinds::Unit unit = profile.kinds.unit();
  const auto size = [&](double value) {
    return unit == StepKinds::Unit::kNanoseconds ? Time(value) : absl::StrFormat("%.0f", value);
  };
  const std::vector<StepKinds::Kind>& kinds = profile.kinds.kinds();
  TextTable table("Kinds of step", {"count", "min", "p50", "p99", "max",
                                    kUnitWords[static_cast<size_t>(unit)], "kind"});
  for (const StepKinds::Kind& kind : First(kinds, kinds.size() > 1 ? top : 0)) {
    std::vector<std::string> row = Figures(kind.ns);
    const std::string least = size(kind.least_size);
    const std::string most = size(kind.most_size);
    row.push_back(kind.most_size == 0 ? ""
                  : least == most     ? most
                                      : absl::StrCat(least, " to ", most));
    row.push_back(kind.name);
    table.Add(std::move(row));
  }
  table.AppendTo(out, kinds.size());
}

void AppendOutliers(std::string& out, const Report& report, size_t top) {
  constexpr size_t kFramesShown = 3;
  const Profile& profile = report.profile;
  TextTable table("Steps that were slow for their work",
                  {"step", "late rank", "device", "at", "time", "expected", "of which", "is"});
  const bool has_ranks = std::ranges::any_of(
      report.outliers.steps, [](const Outlier& o) { return o.late_rank.has_value(); });
  for (const Outlier& outlier : First(report.outliers.steps, top)) {
    const Period& period = outlier.period;
    std::vector<std::string> row = {
        absl::StrCat(period.index),
        outlier.late_rank ? absl::StrCat(*outlier.late_rank) : "",
        has_ranks ? "" : DeviceName(profile, period.capture, period.device),
        StartOf(profile, period),
        absl::StrCat(outlier.open ? ">" : "", Time(period.ns())),
        Time(period.expected_ns),
        "",
        ""};
    const auto add = [&](std::string amount, std::string words) {
      row[6] = std::move(amount);
      row[7] = std::move(words);
      table.Add(std::exchange(row, std::vector<std::string>(row.size())));
    };
    for (const Cause& cause : First(outlier.causes, 3)) {
      if (row[0].empty() && cause.ns < outlier.excess_ns / 10) break;
      add(SignedTime(cause.ns), cause.Phrase(profile.costs));
      if (&cause != outlier.causes.data()) continue;
      for (const std::string& frame : First(cause.frames, kFramesShown)) add("", "  " + frame);
    }
    if (2 * outlier.gap_excess_ns > outlier.excess_ns) add("", "  before the step began");
  }
  table.AppendTo(out);
  const Outliers& outliers = report.outliers;
  if (outliers.steps.size() > top)
    absl::StrAppend(&out, "  ", outliers.steps.size() - top, " more have a smaller excess.\n");
  if (outliers.pauses == 0) return;
  out += "\n" + Wrap(absl::StrFormat("%d pause(s) between steps, of up to %s, are not counted: "
                                     "nothing shows that work was waiting.",
                                     outliers.pauses, Time(outliers.longest_pause_ns)),
                     "", "");
}

void AppendSlowest(std::string& out, const Report& report, size_t top) {
  const Profile& profile = report.profile;
  const Period& median = report.median().period;
  TextTable table(absl::StrFormat("Slowest steps, against the median one (step %d, %s)",
                                  median.index, Time(median.ns())),
                  {"step", "device", "at", "time", "excess", "of which", "is"});
  for (const Report::Detail& step : First(report.slowest(), top)) {
    const Period& period = step.period;
    const double excess_ns = period.ns() - median.ns();
    if (&step != report.slowest().data() && excess_ns < median.ns() / 20) break;
    std::vector<std::string> row = {absl::StrCat(period.index),
                                    DeviceName(profile, period.capture, period.device),
                                    StartOf(profile, period),
                                    Time(period.ns()),
                                    SignedTime(excess_ns),
                                    "",
                                    ""};
    if (step.excess.empty()) table.Add(row);
    for (const Amount& part : First(step.excess, 3)) {
      if (row[0].empty() && part.ns < excess_ns / 10) break;
      row[5] = SignedTime(part.ns);
      row[6] = profile.costs[part.cost].Phrase();
      table.Add(std::exchange(row, std::vector<std::string>(row.size())));
    }
  }
  table.AppendTo(out);
}

}  // namespace

void AppendSteps(std::string& out, const Report& report, size_t top) {
  if (!report.has_steps()) return;
  const Profile& profile = report.profile;
  TextTable all("Steps", {"count", "min", "p50", "p99", "max", "from"});
  std::vector<std::string> row = Figures(profile.steps.durations());
  row.emplace_back(kSourceWords[static_cast<size_t>(profile.step_source)]);
  all.Add(std::move(row));
  all.AppendTo(out);
  AppendKinds(out, profile, top);
  if (report.compares_with_median()) AppendSlowest(out, report, top);
  AppendOutliers(out, report, top);
}

}  // namespace aclprof::report
