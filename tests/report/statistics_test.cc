#include "report/statistics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace aclprof::report {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

TEST(Statistics, StudentTailMatchesThePublishedCriticalValues) {
  EXPECT_NEAR(StudentTail(12.706, 1), 0.05, 1e-5);
  EXPECT_NEAR(StudentTail(9.925, 2), 0.01, 1e-5);
  EXPECT_NEAR(StudentTail(-2.571, 5), 0.05, 1e-4);
  EXPECT_NEAR(StudentTail(4.587, 10), 0.001, 1e-6);
  EXPECT_NEAR(StudentTail(2.750, 30), 0.01, 1e-5);
  EXPECT_EQ(StudentTail(0, 7), 1);
}

TEST(Statistics, OneOutlierNeitherMakesNorHidesAShift) {
  const std::vector<double> base = {10, 11, 9, 10.5, 9.5, 10.2, 9.8};
  EXPECT_GT(ShiftPValue(base, {10, 11, 9, 10.5, 9.5, 10.2, 500}), 0.3);
  EXPECT_LT(ShiftPValue(base, {15, 16, 14, 15.5, 14.5, 15.2, 500}).value_or(1), 1e-4);
  EXPECT_EQ(ShiftPValue(base, {1, 2}), std::nullopt);
}

TEST(Statistics, HolmStepsDownAndNeverBack) {
  const std::vector<double> p_values = {0.04, 0.01, 0.03, 0.6};
  EXPECT_THAT(AdjustPValues(p_values),
              ElementsAre(DoubleEq(0.09), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.6)));
}

TEST(Statistics, BatchesKeepFalseAlarmsRareWhenNeighboursAreAlike) {
  std::mt19937 random(7);
  std::normal_distribution<double> noise;
  const auto run = [&](double level) {
    BatchMeans batches;
    double drift = 0;
    for (int i = 0; i < 2000; ++i) batches.Add(level + (drift = 0.9 * drift + noise(random)));
    return batches.Means();
  };
  int false_alarms = 0, missed = 0;
  for (int trial = 0; trial < 200; ++trial) {
    false_alarms += ShiftPValue(run(100), run(100)).value_or(0) < 0.01;
    missed += ShiftPValue(run(100), run(102)).value_or(1) >= 0.01;
  }
  EXPECT_LE(false_alarms, 8);  // Testing the values themselves gives over 100.
  EXPECT_LE(missed, 4);
}

}  // namespace
}  // namespace aclprof::report
