#include "rollup.h"

#include <algorithm>
#include <cmath>

namespace aclprof::python {

void Rollup::Add(const Subject* subject, uint32_t device, int64_t unix_ns, double ns) {
  const int bucket = static_cast<int>(kBucketsPerDoubling * std::log2(std::max(ns, 1.0)));
  auto& [count, total_ns] = cells_[{unix_ns / 60'000'000'000, subject, device, bucket}];
  ++count;
  total_ns += ns;
}

void Rollup::Flush(absl::FunctionRef<void(const Row&)> give) {
  absl::flat_hash_map<const Subject*, size_t> places;
  for (const Subject& subject : subjects_) places.emplace(&subject, places.size());
  std::vector<std::pair<std::tuple<int64_t, size_t, uint32_t, int>, const Key*>> order;
  order.reserve(cells_.size());
  for (const auto& [key, cell] : cells_) {
    const auto& [minute, subject, device, bucket] = key;
    order.push_back({{minute, places[subject], device, bucket}, &key});
  }
  std::ranges::sort(order);
  for (const auto& [place, key] : order) {
    const auto& [minute, subject, device, bucket] = *key;
    const auto& [count, total_ns] = cells_.at(*key);
    give({*subject, device, minute, bucket, count, total_ns});
  }
  cells_.clear();
  subjects_.clear();
}

}  // namespace aclprof::python
