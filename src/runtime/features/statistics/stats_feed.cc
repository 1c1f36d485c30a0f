#include "runtime/features/statistics/stats_feed.h"

#include <utf8cpp/utf8.h>

#include <algorithm>

#include "collector/memory_budget.h"

namespace aclprof {

std::vector<LiveStat> StatsFeed::Read() const {
  std::vector<LiveStat> stats;
  for (const Table* table : {&operators_, &ranges_, &steps_}) table->AppendTo(stats);
  return stats;
}

size_t StatsFeed::Table::BytesOf(const Rows::value_type& row) {
  return sizeof(row) + row.first.size() + row.second.ns.heap_bytes();
}

void StatsFeed::Table::Add(std::string_view name, double ns) {
  auto row = rows_.find(name);
  if (row == rows_.end()) {
    // Prometheus refuses a file with a label that is not UTF-8, or with two rows of one name.
    if (!utf8::is_valid(name.begin(), name.end())) {
      return Add(utf8::replace_invalid(std::string(name)), ns);
    }
    if (rows_.size() == most_) Shrink();
    Row first{.head_start = head_start_};
    first.ns.Add(ns);
    return charge_.Add(BytesOf(*rows_.emplace(name, std::move(first)).first));
  }
  Histogram& durations = row->second.ns;
  const size_t before = durations.heap_bytes();
  durations.Add(ns);
  if (durations.heap_bytes() != before) charge_.Set(bytes() - before + durations.heap_bytes());
}

void StatsFeed::Table::Clear() {
  rows_.clear();
  overflow_ = {};
  charge_.Set(0);
}

void StatsFeed::Table::Shrink() {
  const size_t kept_by_each = rows_.size() * 3 / 8;
  std::vector<Rows::iterator> order;
  order.reserve(rows_.size());
  for (auto row = rows_.begin(); row != rows_.end(); ++row) order.push_back(row);
  auto leaving = order.begin();
  for (const size_t measure : {0, 1}) {
    const auto end = leaving + static_cast<ptrdiff_t>(kept_by_each);
    std::ranges::nth_element(leaving, end, order.end(), std::greater(),
                             [&](Rows::iterator row) { return row->second.weights()[measure]; });
    leaving = end;
  }
  for (const Rows::iterator row : std::span(leaving, order.end())) {
    for (const size_t measure : {0, 1}) {
      head_start_[measure] = std::max(head_start_[measure], row->second.weights()[measure]);
    }
    charge_.Set(bytes() - BytesOf(*row));
    overflow_.Merge(rows_.extract(row).mapped().ns);
  }
}

void StatsFeed::OnPass(int64_t /*now_ns*/, const LossCounts& /*losses*/) {
  if (operators_.bytes() + ranges_.bytes() <= MemoryAllowance(MemoryUse::kStatistics)) return;
  (operators_.bytes() > ranges_.bytes() ? operators_ : ranges_).Shrink();
}

void StatsFeed::Table::AppendTo(std::vector<LiveStat>& stats) const {
  const auto append = [&](const std::string& name, bool overflow, const Histogram& ns) {
    stats.push_back({kind_, name, overflow, ns.count(), ns.sum(), ns.Quantile(0.5),
                     ns.Quantile(0.99), ns.max()});
  };
  for (const auto& [name, row] : rows_) append(name, false, row.ns);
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
  if (std::exchange(step_source_, step.source) != step.source) steps_.Clear();
  steps_.Add("", static_cast<double>(step.end_ns - step.start_ns));
}

}  // namespace aclprof
