#include "analysis/histogram.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace aclprof::test {
namespace {

TEST(Histogram, IsExactForFewValues) {
  Histogram histogram;
  EXPECT_EQ(histogram.Quantile(0.5), 0);
  for (int i = 100; i > 0; --i) histogram.Add(1e12 + i);
  EXPECT_EQ(histogram.Quantile(0.07), 1e12 + 7);
  EXPECT_EQ(histogram.Quantile(0.99), 1e12 + 99);
  EXPECT_EQ(histogram.min(), 1e12 + 1);
  EXPECT_DOUBLE_EQ(histogram.variance(), (100.0 * 100 - 1) / 12);
}

TEST(Histogram, IsWithinOnePercentHoweverItWasMerged) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> distribution(12, 2);
  std::vector<double> values;
  Histogram total;
  for (const int count : {50, 20'000, 100, 5000}) {
    Histogram part;
    for (int i = 0; i < count; ++i) part.Add(values.emplace_back(distribution(random)));
    total.Merge(part);
  }
  std::sort(values.begin(), values.end());
  ASSERT_EQ(total.count(), values.size());
  const auto count = static_cast<double>(values.size());
  for (size_t i = 0; i < values.size(); i += 97) {
    ASSERT_NEAR(total.Quantile(static_cast<double>(i + 1) / count) / values[i], 1, 0.01);
  }
  EXPECT_EQ(total.Quantile(1), values.back());
  double squares = 0;
  for (const double value : values) squares += std::pow(value - total.mean(), 2);
  EXPECT_NEAR(total.variance() / (squares / count), 1, 1e-9);
}

}  // namespace
}  // namespace aclprof::test
