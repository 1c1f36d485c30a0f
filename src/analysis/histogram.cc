#include "analysis/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace aclprof {
namespace {

// A bucket is a double's exponent and the first six bits of its fraction: it spans 1/64 of its
// value at most, so its middle is within 0.8% of everything in it.
constexpr int kBucketShift = 52 - 6;

int BucketOf(double value) {
  return static_cast<int>(std::bit_cast<uint64_t>(std::clamp(value, 0.5, 0x1p48)) >> kBucketShift);
}

double MiddleOf(int bucket) {
  if (bucket == BucketOf(0)) return 0;
  return std::bit_cast<double>((static_cast<uint64_t>(bucket) * 2 + 1) << (kBucketShift - 1));
}

}  // namespace

void Histogram::Add(double value) {
  if (count_ == 0) origin_ = min_ = max_ = value;
  ++count_;
  sum_ += value;
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  shifted_squares_ += (value - origin_) * (value - origin_);
  if (count_ <= kExactCount) return values_.push_back(value);
  if (!values_.empty()) Spill();
  Count(BucketOf(value), 1);
}

void Histogram::Merge(const Histogram& other) {
  if (other.buckets_.empty()) {
    for (const double value : other.values_) Add(value);
    return;
  }
  if (count_ == 0) {
    *this = other;
    return;
  }
  const double offset = other.mean() - origin_;
  shifted_squares_ += (other.variance() + offset * offset) * static_cast<double>(other.count_);
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  Spill();
  for (size_t i = 0; i < other.buckets_.size(); ++i) {
    Count(other.first_bucket_ + static_cast<int>(i), other.buckets_[i]);
  }
}

double Histogram::variance() const {
  if (count_ == 0) return 0;
  const double offset = mean() - origin_;
  return std::max(0.0, shifted_squares_ / static_cast<double>(count_) - offset * offset);
}

double Histogram::Quantile(double share) const {
  // The margin keeps 0.07 * 100 from rounding up to 8.
  const double rank = std::ceil(share * static_cast<double>(count_) - 1e-9);
  if (!(rank > 1)) return min_;
  if (rank >= static_cast<double>(count_)) return max_;
  auto below = static_cast<uint64_t>(rank) - 1;
  if (buckets_.empty()) {
    std::vector<double> values = values_;
    std::nth_element(values.begin(), values.begin() + static_cast<int64_t>(below), values.end());
    return values[below];
  }
  int bucket = 0;
  while (below >= buckets_[bucket]) below -= buckets_[bucket++];
  return std::clamp(MiddleOf(first_bucket_ + bucket), min_, max_);
}

void Histogram::Count(int bucket, uint64_t times) {
  if (buckets_.empty()) first_bucket_ = bucket;
  if (bucket < first_bucket_) {
    const size_t added = first_bucket_ - bucket;
    buckets_.reserve(buckets_.size() + added);  // Exactly: doubling would break the stated size.
    buckets_.insert(buckets_.begin(), added, 0);
    first_bucket_ = bucket;
  }
  const size_t index = bucket - first_bucket_;
  if (index >= buckets_.size()) {
    buckets_.reserve(index + 1);
    buckets_.resize(index + 1);
  }
  buckets_[index] += times;
}

void Histogram::Spill() {
  for (const double value : values_) Count(BucketOf(value), 1);
  values_ = std::vector<double>();
}

}  // namespace aclprof
