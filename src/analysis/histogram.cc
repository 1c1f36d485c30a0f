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
  // What can fail comes first, so that a failure changes nothing.
  if (count_ < kExactCount) {
    values_.push_back(value);
  } else {
    const int bucket = BucketOf(value);
    if (static_cast<size_t>(bucket - first_bucket_) >= buckets_.size()) UseBuckets(bucket, bucket);
    ++buckets_[bucket - first_bucket_];
  }
  if (count_ == 0) origin_ = min_ = max_ = value;
  ++count_;
  sum_ += value;
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  shifted_squares_ += (value - origin_) * (value - origin_);
}

void Histogram::Merge(const Histogram& other) {
  if (other.buckets_.empty()) {
    for (const double value : other.values_) Add(value);
    return;
  }
  if (count_ == 0) {
    *this = Histogram(other);
    return;
  }
  UseBuckets(other.first_bucket_,
             other.first_bucket_ + static_cast<int>(other.buckets_.size()) - 1);
  const double offset = other.mean() - origin_;
  shifted_squares_ += (other.variance() + offset * offset) * static_cast<double>(other.count_);
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  for (size_t i = 0; i < other.buckets_.size(); ++i) {
    buckets_[other.first_bucket_ - first_bucket_ + i] += other.buckets_[i];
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

void Histogram::UseBuckets(int first, int last) {
  if (!buckets_.empty()) {
    first = std::min(first, first_bucket_);
    last = std::max(last, first_bucket_ + static_cast<int>(buckets_.size()) - 1);
  }
  for (const double value : values_) {
    first = std::min(first, BucketOf(value));
    last = std::max(last, BucketOf(value));
  }
  if (last - first + 1 == std::ssize(buckets_)) return;
  std::vector<uint64_t> buckets(last - first + 1);  // Doubling would break the stated size.
  if (!buckets_.empty()) std::ranges::copy(buckets_, buckets.begin() + (first_bucket_ - first));
  for (const double value : values_) ++buckets[BucketOf(value) - first];
  buckets_ = std::move(buckets);
  first_bucket_ = first;
  values_ = std::vector<double>();
}

}  // namespace aclprof
