#include "runtime/features/control/socket/snapshot_text.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/format.h"

namespace aclprof {
namespace {

struct LineWriter {
  void operator()(const auto&... fields) { (Put(fields), ...); }

  void Put(const std::string& text) { absl::StrAppend(&out, "\t", absl::CEscape(text)); }
  void Put(double number) { out += Format("\t%.9f", number); }
  void Put(std::integral auto number) { absl::StrAppend(&out, "\t", +number); }
  void Put(const std::vector<uint64_t>& counts) {
    for (const uint64_t count : counts) Put(count);
  }

  std::string& out;
};

struct LineReader {
  void operator()(auto&... fields) { (Get(fields), ...); }

  absl::string_view Next() { return next < words.size() ? words[next++] : ""; }
  void Get(std::string& text) { absl::CUnescape(Next(), &text); }
  void Get(double& number) { number = absl::SimpleAtod(Next(), &number) ? number : 0; }
  void Get(bool& flag) { flag = Next() == "1"; }
  void Get(std::integral auto& number) { number = absl::SimpleAtoi(Next(), &number) ? number : 0; }
  void Get(std::vector<uint64_t>& counts) {
    while (next < words.size()) Get(counts.emplace_back());
  }

  std::vector<absl::string_view> words;
  size_t next = 0;
};

void ProcessFields(auto&& fields, auto& it) { fields(it.host_ns, it.rank, it.simulated, it.lost); }
void StatFields(auto&& fields, auto& it) { fields(it.name, it.overflow, it.count, it.sum_ns); }
void SeriesFields(auto&& fields, auto& it) {
  fields(it.device, it.label, it.value.sum, it.value.counts);
}
void OutlierFields(auto&& fields, auto& it) {
  fields(it.end_ns, it.device, it.expected_ns, it.excess_ns, it.kind, it.cause, it.op);
}

constexpr const char* kStatLines[] = {"operator", "range", "step"};  // By LiveStat::Kind.

}  // namespace

std::string EncodeSnapshot(const LiveSnapshot& snapshot) {
  std::string out;
  const auto line = [&](const char* first) { return LineWriter{out.append("\n").append(first)}; };
  ProcessFields(line("process"), snapshot);
  for (const LiveStat& stat : snapshot.stats) {
    StatFields(line(kStatLines[static_cast<size_t>(stat.kind)]), stat);
  }
  for (const LiveSeries& series : snapshot.series) SeriesFields(line(series.metric->name), series);
  for (const LiveOutlier& outlier : snapshot.outliers) OutlierFields(line("outlier"), outlier);
  return out;
}

LiveSnapshot DecodeSnapshot(const std::string& text) {
  LiveSnapshot snapshot;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    LineReader fields{absl::StrSplit(line, '\t')};
    const absl::string_view first = fields.Next();
    if (first == "process") ProcessFields(fields, snapshot);
    if (first == "outlier") OutlierFields(fields, snapshot.outliers.emplace_back());
    for (size_t kind = 0; kind < std::size(kStatLines); ++kind) {
      if (first != kStatLines[kind]) continue;
      StatFields(fields, snapshot.stats.emplace_back(LiveStat{static_cast<LiveStat::Kind>(kind)}));
    }
    for (const Metric* metric : metrics::kAll) {
      if (first != metric->name) continue;
      LiveSeries& series = snapshot.series.emplace_back(LiveSeries{metric});
      SeriesFields(fields, series);
      series.value.counts.resize(metric->bounds.empty() ? 0 : metric->bounds.size() + 1);
    }
  }
  return snapshot;
}

}  // namespace aclprof
