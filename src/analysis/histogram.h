#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace aclprof {

// The distribution of a duration, in at most 25 KiB however many are added: about 0.5 KiB for each
// doubling between the shortest and the longest.
class Histogram {
 public:
  // Up to this many values, quantiles are exact. Beyond, they are within 1% for values from 1 to
  // 2^48, which in nanoseconds is three days.
  static constexpr uint64_t kExactCount = 128;

  void Add(double value);
  void Merge(const Histogram& other);

  // All are 0 while it is empty.
  uint64_t count() const { return count_; }
  double sum() const { return sum_; }
  double min() const { return min_; }
  double max() const { return max_; }
  double mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }
  size_t heap_bytes() const { return 8 * (values_.capacity() + buckets_.capacity()); }
  double variance() const;  // Of the population.
  // The least value that at least `share` (0 to 1) of the values do not exceed.
  double Quantile(double share) const;

 private:
  // Counts the values in buckets, which also cover this range.
  void UseBuckets(int first, int last);

  uint64_t count_ = 0;
  double sum_ = 0;
  double min_ = 0;
  double max_ = 0;
  // Sums of differences from the first value, which lose no precision to a large mean.
  double origin_ = 0;
  double shifted_squares_ = 0;
  std::vector<double> values_;  // All of them, until there are too many.
  std::vector<uint64_t> buckets_;
  int first_bucket_ = 0;
};

}  // namespace aclprof
