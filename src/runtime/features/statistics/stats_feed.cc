#include "runtime/features/statistics/stats_feed.h"

#include <utf8cpp/utf8.h>

#include <algorithm>

#include "base/text.h"

namespace aclprof {

std::vector<LiveStat> StatsFeed::Read() const {
  std::vector<LiveStat> stats;
  for (const Table* table : {&operators_, &ranges_, &steps_}) table->AppendTo(stats);
  return stats;
}

// Prometheus refuses a file with a label that is not UTF-8, or with two rows of one name.
Histogram& StatsFeed::Table::RowOf(std::string_view name) {
  if (const auto row = rows_.find(Absl(name)); row != rows_.end()) return row->second;
  if (!utf8::is_valid(name.begin(), name.end())) {
    return RowOf(utf8::replace_invalid(std::string(name)));
  }
  return rows_.size() < most_ ? rows_[Absl(name)] : overflow_;
}

void StatsFeed::Table::AppendTo(std::vector<LiveStat>& stats) const {
  const auto append = [&](const std::string& name, bool overflow, const Histogram& ns) {
    stats.push_back({kind_, name, overflow, ns.count(), ns.sum(), ns.Quantile(0.5),
                     ns.Quantile(0.99), ns.max()});
  };
  for (const auto& [name, histogram] : rows_) append(name, false, histogram);
  std::sort(stats.end() - std::ssize(rows_), stats.end(),
            [](const LiveStat& a, const LiveStat& b) { return a.name < b.name; });
  if (overflow_.count() != 0) append("", true, overflow_);
}

void StatsFeed::OnTask(const Task& task) {
  if (task.op != nullptr && !task.communicates) operators_.Add(task.op->name, task.duration_ns);
}

void StatsFeed::OnCollective(const Collective& collective) {
  operators_.Add(collective.name, static_cast<double>(collective.end_ns - collective.start_ns));
}

void StatsFeed::OnUserRange(const UserRange& range) {
  using enum UserRange::Kind;
  if (range.open || (range.kind != kPushPop && range.kind != kStartStop)) return;
  ranges_.Add(range.label.message, static_cast<double>(range.end_ns - range.start_ns));
}

void StatsFeed::OnStep(const Step& step) {
  if (std::exchange(step_source_, step.source) != step.source) steps_ = {LiveStat::Kind::kStep, 1};
  steps_.Add("", static_cast<double>(step.end_ns - step.start_ns));
}

}  // namespace aclprof
