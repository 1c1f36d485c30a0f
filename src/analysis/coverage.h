#pragma once

#include <algorithm>
#include <cstdint>

namespace aclprof {

// Measures the union of intervals that come in order of start.
class Coverage {
 public:
  void Add(int64_t start_ns, int64_t end_ns) {
    if (empty_) start_ns_ = end_ns_ = start_ns;
    empty_ = false;
    if (end_ns <= end_ns_) return;
    covered_ns_ += end_ns - std::max(start_ns, end_ns_);
    end_ns_ = end_ns;
  }

  bool empty() const { return empty_; }
  int64_t start_ns() const { return start_ns_; }
  int64_t end_ns() const { return end_ns_; }
  int64_t covered_ns() const { return covered_ns_; }

 private:
  bool empty_ = true;
  int64_t start_ns_ = 0;
  int64_t end_ns_ = 0;
  int64_t covered_ns_ = 0;
};

}  // namespace aclprof
