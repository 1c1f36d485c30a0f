#include "report/advice/busy_periods.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace aclprof::report {
namespace {

// Phases follow one another. In each, some lanes start together and run their tasks back to back.
struct Job {
  ActivityId activity;
  int64_t ns;
};
using Phases = std::vector<std::vector<std::vector<Job>>>;

// Gives the end. The runs of activity 0 take `share` of their time.
int64_t Play(const Phases& phases, double share, BusyPeriods& periods) {
  int64_t now = 0;
  for (const auto& lanes : phases) {
    std::vector<std::tuple<int64_t, uint64_t, Job>> runs;
    const int64_t start = now;
    for (uint64_t lane = 0; lane < lanes.size(); ++lane) {
      int64_t at = start;
      for (Job job : lanes[lane]) {
        if (job.activity == 0) job.ns = static_cast<int64_t>(share * static_cast<double>(job.ns));
        runs.emplace_back(std::exchange(at, at + job.ns), lane, job);
      }
      now = std::max(now, at);
    }
    std::ranges::stable_sort(runs, {}, [](const auto& run) { return std::get<0>(run); });
    for (const auto& [at, lane, job] : runs)
      periods.Add(job.activity, lane, at, at + job.ns, {1, static_cast<double>(job.ns)});
  }
  periods.Finish();
  return now;
}

double BoundOfHalving(const BusyPeriods& periods) {
  return periods.Gain([](ActivityId id, const Runs& runs) { return id == 0 ? runs.ns / 2 : 0; });
}

TEST(BusyPeriods, WhatAnotherLaneHidesGainsNothing) {
  const auto bound = [](int64_t ns, int64_t other_ns) {
    BusyPeriods periods;
    Play({{{{0, ns}}, {{1, other_ns}}}}, 1, periods);
    return BoundOfHalving(periods);
  };
  EXPECT_EQ(bound(100, 120), 0);
  EXPECT_EQ(bound(100, 80), 20);
  EXPECT_EQ(bound(100, 10), 50);
}

TEST(BusyPeriods, AFixOnEveryLaneGainsAlthoughEachHidesTheOther) {
  BusyPeriods periods;
  Play({{{{0, 100}}, {{0, 100}}}}, 1, periods);
  EXPECT_EQ(BoundOfHalving(periods), 50);
}

TEST(BusyPeriods, AHiddenRunCanSlideUnderLaterWork) {
  BusyPeriods periods;
  Play({{{{0, 60}, {0, 40}}, {{1, 56}}}}, 1, periods);
  EXPECT_EQ(BoundOfHalving(periods), 44);
}

TEST(BusyPeriods, NoScheduleGainsMoreThanTheBound) {
  std::mt19937 random(17);
  double gains = 0;
  double bounds = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Phases phases(1 + random() % 8);
    for (auto& lanes : phases) {
      lanes.resize(1 + random() % 3);
      for (auto& jobs : lanes) {
        // Long enough for some periods to be compacted while they are open.
        jobs.resize(1 + random() % (trial % 100 == 0 ? 2000 : 5));
        for (Job& job : jobs)
          job = {static_cast<ActivityId>(random() % 3),
                 2 * static_cast<int64_t>(random() % 1000000 + 1)};
      }
    }
    BusyPeriods before;
    BusyPeriods after;
    const auto gain = static_cast<double>(Play(phases, 1, before) - Play(phases, 0.5, after));
    ASSERT_LE(gain, BoundOfHalving(before)) << "trial " << trial;
    if (trial % 100 == 0) continue;
    gains += gain;
    bounds += BoundOfHalving(before);
  }
  EXPECT_GT(gains, 0.7 * bounds);
}

}  // namespace
}  // namespace aclprof::report
