#include "runtime/features/statistics/prometheus.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/format.h"
#include "base/thread.h"
#include "collector/loss_totals.h"

namespace aclprof {
namespace {

// With the pid, because a scraper refuses the same series from two files.
std::string SeriesLabels(const LiveStat& stat) {
  std::string labels = absl::StrCat("pid=\"", getpid(), "\"");
  if (stat.overflow) return labels + ",overflow=\"true\"";
  if (stat.kind == LiveStat::Kind::kStep) return labels;
  return absl::StrCat(
      labels, ",name=\"",
      absl::StrReplaceAll(stat.name, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"");
}

void AppendFamilies(std::string& out, std::span<const LiveStat> stats, LiveStat::Kind kind,
                    const char* noun) {
  const std::string summary = absl::StrCat("aclprof_", noun, "_seconds");
  const std::string gauge = absl::StrCat("aclprof_", noun, "_max_seconds");
  absl::StrAppend(&out, "# HELP ", summary, " How long each ", noun, " took.\n# TYPE ", summary,
                  " summary\n");
  std::string maxima =
      absl::StrCat("# HELP ", gauge, " The longest ", noun, ".\n# TYPE ", gauge, " gauge\n");
  for (const LiveStat& stat : stats) {
    if (stat.kind != kind) continue;
    const std::string labels = SeriesLabels(stat);
    out += Format(
        "%1$s{%2$s,quantile=\"0.5\"} %3$.9f\n"
        "%1$s{%2$s,quantile=\"0.99\"} %4$.9f\n"
        "%1$s_sum{%2$s} %5$.9f\n"
        "%1$s_count{%2$s} %6$d\n",
        summary, labels, stat.p50_ns / 1e9, stat.p99_ns / 1e9, stat.sum_ns / 1e9, stat.count);
    maxima += Format("%s{%s} %.9f\n", gauge, labels, stat.max_ns / 1e9);
  }
  out += maxima;
}

}  // namespace

std::string PrometheusText(std::span<const LiveStat> stats) {
  std::string out;
  AppendFamilies(out, stats, LiveStat::Kind::kOperator, "operator");
  AppendFamilies(out, stats, LiveStat::Kind::kRange, "range");
  AppendFamilies(out, stats, LiveStat::Kind::kStep, "step");
  out += "# HELP aclprof_lost_total What was not recorded.\n# TYPE aclprof_lost_total counter\n";
  const LossCounts losses = g_loss_totals.Read();
  for (size_t i = 0; i < kLossCount; ++i) {
    out += Format("aclprof_lost_total{pid=\"%d\",cause=\"%s\"} %d\n", getpid(), kLossCauses[i].key,
                  losses.counts[i]);
  }
  return out;
}

absl::Status WritePrometheusFile(const std::filesystem::path& path,
                                 std::span<const LiveStat> stats) {
  const std::string target = absl::StrReplaceAll(path.native(), {{"%p", absl::StrCat(getpid())}});
  return RunFileJob("aclprof-save",
                    [target, text = PrometheusText(stats)] { return ReplaceFile(target, text); });
}

}  // namespace aclprof
