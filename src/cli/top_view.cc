#include "cli/top_view.h"

#include <map>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/layout.h"

namespace aclprof {
namespace {

using report::Percent;
using report::TextTable;
using report::Time;

uint64_t CountOf(const MetricValue& value) {
  return std::accumulate(value.counts.begin(), value.counts.end(), uint64_t{0});
}

// The bucket in which this share of the values is reached.
std::string BoundOf(const LiveSeries& series, double share) {
  const double wanted = share * static_cast<double>(CountOf(series.value));
  uint64_t count = 0;
  for (size_t i = 0; i < series.metric->bounds.size(); ++i) {
    count += series.value.counts[i];
    if (static_cast<double>(count) >= wanted) return "< " + Time(series.metric->bounds[i] * 1e9);
  }
  return "> " + Time(series.metric->bounds.back() * 1e9);
}

std::string DeviceCell(uint32_t device) { return device == kNoDevice ? "" : absl::StrCat(device); }

class TopPrinter {
 public:
  TopPrinter(const LiveSnapshot& before, const LiveSnapshot& after, size_t rows)
      : before_(before), after_(after), rows_(rows) {}

  std::string Print() && {
    if (after_.simulated) out_ += report::kSimulatedWarning;
    const std::vector<LiveSeries> cpu = Growth({&metrics::kOwnCpu});
    const auto memory = std::ranges::find(after_.series, &metrics::kOwnMemory, &LiveSeries::metric);
    absl::StrAppendFormat(
        &out_, "The last %s. aclprof used %s of a core and holds %s. Losses since the start: %d.\n",
        Time(ns_), Percent(cpu.empty() ? 0 : cpu[0].value.sum * 1e9, ns_),
        report::ByteSize(memory == after_.series.end() ? 0
                                                       : static_cast<uint64_t>(memory->value.sum)),
        after_.lost);
    const size_t heading = out_.size();
    Histograms("Steps", "kind", {&metrics::kSteps});
    Histograms(
        "Requests", "time",
        {&metrics::kRequests, &metrics::kQueueing, &metrics::kFirstTokens, &metrics::kTokens});
    DeviceTime();
    if (!Names("Operators", LiveStat::Kind::kOperator)) Names("Ranges", LiveStat::Kind::kRange);
    if (out_.size() == heading) out_ += "\nNothing ran.\n";
    Outliers();
    return std::move(out_);
  }

 private:
  // The series that grew, by how much, and the most first.
  std::vector<LiveSeries> Growth(std::initializer_list<const Metric*> metrics) const {
    std::vector<LiveSeries> grown;
    for (LiveSeries now : after_.series) {
      if (std::ranges::count(metrics, now.metric) == 0) continue;
      const auto then = std::ranges::find_if(before_.series, [&](const LiveSeries& other) {
        return other.metric == now.metric && other.device == now.device && other.label == now.label;
      });
      // If it fell, the statistics were started again.
      if (then != before_.series.end() && then->value.sum <= now.value.sum) {
        now.value.sum -= then->value.sum;
        std::ranges::transform(now.value.counts, then->value.counts, now.value.counts.begin(),
                               [](uint64_t a, uint64_t b) { return a - std::min(a, b); });
      }
      if (now.value.sum > 0) grown.push_back(std::move(now));
    }
    std::ranges::stable_sort(grown, std::greater(), [](const auto& one) { return one.value.sum; });
    return grown;
  }

  std::string Rate(uint64_t count) const {
    return absl::StrFormat("%.1f", static_cast<double>(count) * 1e9 / ns_);
  }

  void Histograms(const char* title, const char* last, std::initializer_list<const Metric*> shown) {
    const std::map<const Metric*, const char*> names = {
        {&metrics::kRequests, "in all"},
        {&metrics::kQueueing, "in the queue"},
        {&metrics::kFirstTokens, "to the first token"},
        {&metrics::kTokens, "for each further token"}};
    std::vector<LiveSeries> grown = Growth(shown);
    std::ranges::stable_sort(grown, {}, [&](const LiveSeries& series) {
      return std::ranges::find(shown, series.metric);
    });
    TextTable table(title, {"device", "a second", "mean", "p50", "p99", last});
    for (const LiveSeries& series : report::First(grown, std::max(rows_, shown.size()))) {
      const uint64_t count = std::max<uint64_t>(CountOf(series.value), 1);
      table.Add({DeviceCell(series.device), Rate(count),
                 Time(series.value.sum * 1e9 / static_cast<double>(count)), BoundOf(series, 0.5),
                 BoundOf(series, 0.99),
                 names.contains(series.metric) ? names.at(series.metric) : series.label});
    }
    table.AppendTo(out_, grown.size());
  }

  void DeviceTime() {
    const std::map<std::string, const char*> phrases = {
        {"queued", "idle with its next task launched"},
        {"host", "idle, waiting for the host"},
        {"communicating", "communicating, and not computing"}};
    std::vector<LiveSeries> grown = Growth({&metrics::kBusy, &metrics::kIdle});
    std::map<uint32_t, double> totals;
    for (const LiveSeries& series : grown) totals[series.device] += series.value.sum;
    std::erase_if(grown, [&](const auto& one) { return one.value.sum < totals[one.device] / 200; });
    TextTable table("Where the time went", {"device", "share", "state"});
    for (const LiveSeries& series : report::First(grown, rows_)) {
      table.Add({DeviceCell(series.device), Percent(series.value.sum, totals[series.device]),
                 phrases.contains(series.label)     ? phrases.at(series.label)
                 : series.metric == &metrics::kIdle ? "idle, waiting for the host: " + series.label
                                                    : series.label});
    }
    table.AppendTo(out_, grown.size());
  }

  bool Names(const char* title, LiveStat::Kind kind) {
    std::map<std::string_view, const LiveStat*> earlier;
    for (const LiveStat& stat : before_.stats) {
      if (stat.kind == kind && !stat.overflow) earlier[stat.name] = &stat;
    }
    std::vector<LiveStat> grown;
    for (LiveStat stat : after_.stats) {
      if (stat.kind != kind || stat.overflow) continue;
      const auto then = earlier.find(stat.name);
      if (then != earlier.end() && then->second->count <= stat.count) {
        stat.count -= then->second->count;
        stat.sum_ns -= then->second->sum_ns;
      }
      if (stat.count != 0) grown.push_back(std::move(stat));
    }
    std::ranges::stable_sort(grown, std::greater(), &LiveStat::sum_ns);
    double total_ns = 0;
    for (const LiveStat& stat : grown) total_ns += stat.sum_ns;
    TextTable table(title, {"a second", "mean", "share", "name"});
    for (const LiveStat& stat : report::First(grown, rows_)) {
      table.Add({Rate(stat.count), Time(stat.sum_ns / static_cast<double>(stat.count)),
                 Percent(stat.sum_ns, total_ns), stat.name});
    }
    table.AppendTo(out_, grown.size());
    return !grown.empty();
  }

  void Outliers() {
    TextTable table("Latest steps that were slow for their work",
                    {"ago", "device", "took", "expected", "kind and cause"});
    const std::vector<LiveOutlier> latest(after_.outliers.rbegin(), after_.outliers.rend());
    for (const LiveOutlier& step : report::First(latest, rows_)) {
      table.Add({Time(static_cast<double>(std::max<int64_t>(after_.host_ns - step.end_ns, 0))),
                 DeviceCell(step.device), Time(step.expected_ns + step.excess_ns),
                 Time(step.expected_ns),
                 absl::StrCat(step.kind, ": ", step.cause, step.op.empty() ? "" : " ", step.op)});
    }
    table.AppendTo(out_);
  }

  const LiveSnapshot& before_;
  const LiveSnapshot& after_;
  const size_t rows_;
  const double ns_ = static_cast<double>(std::max<int64_t>(after_.host_ns - before_.host_ns, 1));
  std::string out_;
};

}  // namespace

std::string TopView(const LiveSnapshot& before, const LiveSnapshot& after, size_t rows) {
  return TopPrinter(before, after, rows).Print();
}

}  // namespace aclprof
