#include "report/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace aclprof::report {
namespace {

struct Trimmed {
  double mean;
  double variance;  // Of that mean.
  double degrees;
};

Trimmed Trim(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const size_t cut = values.size() / 5;
  const auto count = static_cast<double>(values.size());
  const auto kept = static_cast<double>(values.size() - 2 * cut);
  const double mean = std::accumulate(values.begin() + cut, values.end() - cut, 0.0) / kept;
  // The variance comes from the values with their ends pulled in rather than cut off.
  const double low = values[cut], high = values[values.size() - 1 - cut];
  const double centre = (mean * kept + (low + high) * static_cast<double>(cut)) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(std::clamp(value, low, high) - centre, 2);
  return {mean, kept > 1 ? squares / (kept * (kept - 1)) : 0, kept - 1};
}

}  // namespace

void BatchMeans::Add(double value) {
  open_sum_ += value;
  if (++filled_ < length_) return;
  sums_.push_back(open_sum_);
  open_sum_ = 0;
  filled_ = 0;
  if (sums_.size() < kMaxBatches) return;
  for (size_t i = 0; i < kMaxBatches / 2; ++i) sums_[i] = sums_[2 * i] + sums_[2 * i + 1];
  sums_.resize(kMaxBatches / 2);
  length_ *= 2;
}

std::vector<double> BatchMeans::Means() const {
  std::vector<double> means = sums_;
  for (double& mean : means) mean /= static_cast<double>(length_);
  return means;
}

double TrimmedMean(std::vector<double> values) {
  return values.empty() ? 0 : Trim(std::move(values)).mean;
}

// For whole degrees of freedom the distribution is a finite series in the cosine of this angle.
double StudentTail(double t, int degrees) {
  const double angle = std::atan(std::abs(t) / std::sqrt(degrees));
  const double cosine = std::cos(angle);
  const bool odd = degrees % 2 != 0;
  double sum = 0;
  double term = odd ? cosine : 1;
  for (int power = odd ? 1 : 0; power <= degrees - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  sum *= std::sin(angle);
  return std::max(0.0, 1 - (odd ? (angle + sum) * 2 / std::numbers::pi : sum));
}

std::optional<double> ShiftPValue(std::vector<double> a, std::vector<double> b) {
  if (std::min(a.size(), b.size()) < kMinSamples) return std::nullopt;
  const Trimmed x = Trim(std::move(a)), y = Trim(std::move(b));
  const double variance = x.variance + y.variance;
  if (variance == 0) return x.mean == y.mean ? 1 : 0;
  const double degrees = 1 / (std::pow(x.variance / variance, 2) / x.degrees +
                              std::pow(y.variance / variance, 2) / y.degrees);
  // Rounding the degrees down errs towards noise.
  return StudentTail((y.mean - x.mean) / std::sqrt(variance), static_cast<int>(degrees + 1e-9));
}

std::vector<double> AdjustPValues(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](size_t a, size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted(order.size());
  double highest = 0;
  auto remaining = static_cast<double>(order.size());
  for (const size_t i : order) {
    adjusted[i] = highest = std::clamp(p_values[i] * remaining--, highest, 1.0);
  }
  return adjusted;
}

}  // namespace aclprof::report
