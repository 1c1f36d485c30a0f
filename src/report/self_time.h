// Takes the time of a thread's inner ranges from the ranges around them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace aclprof::report {

class SelfTime {
 public:
  // What is left of a range's `ns`. Ranges must come as they end, so that those inside one are the
  // latest that no other has enclosed yet.
  double Of(int64_t start_ns, double ns) {
    double inner_ns = 0;
    for (; !outermost_.empty() && outermost_.back().start_ns >= start_ns; outermost_.pop_back()) {
      inner_ns += outermost_.back().ns;
    }
    if (outermost_.size() == kMaxOutermost) MergeOlderHalf();
    outermost_.push_back({start_ns, std::max(ns, inner_ns)});
    return std::max(ns - inner_ns, 0.0);
  }

 private:
  static constexpr size_t kMaxOutermost = 1 << 16;

  struct Range {
    int64_t start_ns;
    double ns;
  };

  void MergeOlderHalf() {
    const auto older = std::span(outermost_).subspan(1, kMaxOutermost / 2);
    for (const Range& merged : older) outermost_.front().ns += merged.ns;
    outermost_.erase(outermost_.begin() + 1, outermost_.begin() + 1 + std::ssize(older));
  }

  std::vector<Range> outermost_;
};

}  // namespace aclprof::report
