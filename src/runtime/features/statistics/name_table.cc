#include "runtime/features/statistics/name_table.h"

#include <utf8cpp/utf8.h>

#include <algorithm>

#include "analysis/expected/step_meter.h"

namespace aclprof {

size_t NameTable::BytesOf(const Rows::value_type& row) {
  constexpr size_t kDeviceBytes = 64 + sizeof(metrics::kOperatorBounds);
  return sizeof(row) + row.first.size() + row.second.ns.heap_bytes() +
         row.second.by_device.size() * kDeviceBytes;
}

void NameTable::Row::Add(double duration_ns, uint32_t device) {
  ns.Add(duration_ns);
  if (device == kNoDevice) return;
  recent_ns += duration_ns;
  auto own = std::ranges::find(by_device, device, [](const auto& entry) { return entry.first; });
  if (own == by_device.end()) own = by_device.insert(own, {device, {}});
  own->second.Observe(metrics::kOperators, duration_ns);
}

void NameTable::Add(std::string_view name, double ns, uint32_t device) {
  auto row = rows_.find(name);
  if (row == rows_.end()) {
    // Prometheus refuses a file with a label that is not UTF-8, or with two rows of one name.
    if (!utf8::is_valid(name.begin(), name.end())) {
      return Add(utf8::replace_invalid(std::string(name)), ns, device);
    }
    if (rows_.size() == most_) Shrink();
    Row first{.head_start = head_start_};
    first.Add(ns, device);
    return charge_.Add(BytesOf(*rows_.emplace(name, std::move(first)).first));
  }
  const size_t before = BytesOf(*row);
  row->second.Add(ns, device);
  if (BytesOf(*row) != before) charge_.Set(bytes() - before + BytesOf(*row));
}

void NameTable::Clear() {
  rows_.clear();
  overflow_ = {};
  charge_.Set(0);
}

void NameTable::Shrink() {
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

void NameTable::Age() {
  for (auto& [name, row] : rows_) row.recent_ns /= 2;
}

void NameTable::AppendTo(std::vector<LiveStat>& stats) const {
  const auto append = [&](const std::string& name, bool overflow, const Histogram& ns) {
    stats.push_back({kind_, name, overflow, ns.count(), ns.sum(), ns.Quantile(0.5),
                     ns.Quantile(0.99), ns.max()});
  };
  for (const auto& [name, row] : rows_) append(name, false, row.ns);
  std::sort(stats.end() - std::ssize(rows_), stats.end(),
            [](const LiveStat& a, const LiveStat& b) { return a.name < b.name; });
  if (overflow_.count() != 0) append("", true, overflow_);
}

void NameTable::AppendHeaviest(size_t count, std::vector<LiveSeries>& series) const {
  std::vector<const Rows::value_type*> order;
  order.reserve(rows_.size());
  for (const Rows::value_type& row : rows_) order.push_back(&row);
  const auto heaviest = std::span(order).first(std::min(count, order.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(heaviest), std::greater(),
                            [](const auto* row) { return row->second.recent_ns; });
  for (const Rows::value_type* row : heaviest) {
    for (const auto& [device, value] : row->second.by_device) {
      series.push_back({&metrics::kOperators, device, row->first, value});
    }
  }
}

std::string NameTable::NameOf(uint64_t hash) const {
  const auto row =
      std::ranges::find(rows_, hash, [](const auto& one) { return NameKey(one.first); });
  return row == rows_.end() ? "" : row->first;
}

}  // namespace aclprof
