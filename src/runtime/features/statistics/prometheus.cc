#include "runtime/features/statistics/prometheus.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/format.h"
#include "base/pid_namespace.h"
#include "base/thread.h"
#include "collector/loss_totals.h"

namespace aclprof {
namespace {

std::string FurtherLabel(const char* name, const std::string& value) {
  return absl::StrCat(",", name, "=\"",
                      absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
                      "\"");
}

// With the pid, because a scraper refuses the same series from two files.
std::string SeriesLabels(const LiveStat& stat) {
  std::string labels = absl::StrCat("pid=\"", getpid(), "\"");
  if (stat.overflow) return labels + ",overflow=\"true\"";
  if (stat.kind == LiveStat::Kind::kStep) return labels;
  return labels + FurtherLabel("name", stat.name);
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

void AppendSeries(std::string& out, const LiveSeries& series, int32_t rank) {
  const Metric& metric = *series.metric;
  std::string labels = absl::StrCat("pid=\"", getpid(), "\"");
  if (rank >= 0) labels += FurtherLabel("rank", absl::StrCat(rank));
  if (series.device != kNoDevice) labels += FurtherLabel("device", absl::StrCat(series.device));
  if (metric.label != nullptr) labels += FurtherLabel(metric.label, series.label);
  if (metric.bounds.empty()) {
    out += Format("%s{%s} %.15g\n", metric.name, labels, series.value.sum);
    return;
  }
  uint64_t count = 0;
  for (size_t i = 0; i <= metric.bounds.size(); ++i) {
    count += i < series.value.counts.size() ? series.value.counts[i] : 0;
    const std::string bound = i < metric.bounds.size() ? absl::StrCat(metric.bounds[i]) : "+Inf";
    absl::StrAppend(&out, metric.name, "_bucket{", labels, ",le=\"", bound, "\"} ", count, "\n");
  }
  out += Format("%1$s_sum{%2$s} %3$.9f\n%1$s_count{%2$s} %4$d\n", metric.name, labels,
                series.value.sum, count);
}

// Containers can share a folder and a pid, so the name has the pid's namespace too.
std::string FolderPrefix() { return absl::StrCat("aclprof-", PidNamespace(), "-"); }

// Of another namespace, only a file's age tells that its process is gone.
void RemoveFilesOfTheDead(const std::filesystem::path& folder, const std::string& own_prefix) {
  constexpr time_t kAbandonedSeconds = 600;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing.get())) {
    absl::string_view name = entry->d_name;
    if (!absl::StartsWith(name, "aclprof-") || !absl::ConsumeSuffix(&name, ".prom")) continue;
    const bool of_namespace = absl::StartsWith(name, own_prefix);
    const std::vector<absl::string_view> words = absl::StrSplit(name, '-');
    uint64_t space = 0;
    pid_t pid = 0;
    if (words.size() != 3 || !absl::SimpleAtoi(words[1], &space) ||
        !absl::SimpleAtoi(words[2], &pid))
      continue;
    struct stat file {};
    const bool dead = of_namespace ? getpgid(pid) < 0 && errno == ESRCH
                                   : fstatat(dirfd(listing.get()), entry->d_name, &file, 0) == 0 &&
                                         time(nullptr) - file.st_mtime > kAbandonedSeconds;
    if (dead) unlinkat(dirfd(listing.get()), entry->d_name, 0);
  }
}

}  // namespace

std::string PrometheusText(const LiveSnapshot& snapshot) {
  std::string out;
  AppendFamilies(out, snapshot.stats, LiveStat::Kind::kOperator, "operator");
  AppendFamilies(out, snapshot.stats, LiveStat::Kind::kRange, "range");
  AppendFamilies(out, snapshot.stats, LiveStat::Kind::kStep, "step");
  for (const Metric* metric : metrics::kAll) {
    out += Format("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", metric->name, metric->help, metric->type);
    for (const LiveSeries& series : snapshot.series) {
      if (series.metric == metric) AppendSeries(out, series, snapshot.rank);
    }
  }
  out += "# HELP aclprof_lost_total What was not recorded.\n# TYPE aclprof_lost_total counter\n";
  const LossCounts losses = g_loss_totals.Read();
  for (size_t i = 0; i < kLossCount; ++i) {
    out += Format("aclprof_lost_total{pid=\"%d\",cause=\"%s\"} %d\n", getpid(), kLossCauses[i].key,
                  losses.counts[i]);
  }
  return out;
}

absl::Status WritePrometheusFile(const std::filesystem::path& path, const LiveSnapshot& snapshot) {
  const std::string target = absl::StrReplaceAll(path.native(), {{"%p", absl::StrCat(getpid())}});
  return RunFileJob("aclprof-save", [target, text = PrometheusText(snapshot)] {
    return ReplaceFile(target, text);
  });
}

absl::Status UpdatePrometheusFolder(const std::filesystem::path& folder,
                                    const LiveSnapshot* snapshot) {
  std::string text = snapshot != nullptr ? PrometheusText(*snapshot) : "";
  return RunFileJob("aclprof-save", [folder, text = std::move(text)] {
    const std::string prefix = FolderPrefix();
    RemoveFilesOfTheDead(folder, prefix);
    const std::filesystem::path own = folder / absl::StrCat(prefix, getpid(), ".prom");
    if (!text.empty()) return ReplaceFile(own, text);
    unlink(own.c_str());
    return absl::OkStatus();
  });
}

}  // namespace aclprof
