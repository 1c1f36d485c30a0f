// Telling a shift from noise. docs/reference/diff.md gives the method.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace aclprof::report {

// The means of runs of consecutive values. Neighbouring values are alike; long runs of them are
// nearly independent. Runs double in length so that there are never more than kMaxBatches.
class BatchMeans {
 public:
  static constexpr size_t kMaxBatches = 32;

  void Add(double value);
  std::vector<double> Means() const;  // Of the complete runs.

 private:
  std::vector<double> sums_;
  uint64_t length_ = 1;
  uint64_t filled_ = 0;
  double open_sum_ = 0;
};

// Without the lowest and the highest fifth. 0 if there are none.
double TrimmedMean(std::vector<double> values);

// The chance that Student's t is further than `t` from 0.
double StudentTail(double t, int degrees);

inline constexpr size_t kMinSamples = 3;

// Yuen's test: the two-sided p-value for equal trimmed means, with unequal variances allowed.
// Nothing if either has fewer than kMinSamples.
std::optional<double> ShiftPValue(std::vector<double> a, std::vector<double> b);

// Holm's adjustment. Taking those below x as real gives any false finding with a chance below x.
std::vector<double> AdjustPValues(std::span<const double> p_values);

}  // namespace aclprof::report
