// Expected values follow from model.pbtxt, at the simulator's 1800 MHz.
#include <acl/acl_prof_counters.h>
#include <acl/acl_sim.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kCube = 1'800'000, kVector = 720'000;  // Cycles in one run.
constexpr uint32_t kByTime = ACLPROFX_COUNTERS_BY_TIME, kByTask = ACLPROFX_COUNTERS_BY_TASK;

class Counters : public testing::TestWithParam<uint32_t> {
 protected:
  void TearDown() override {
    for (aclprofxCounters* counters : made_) aclprofxDestroyCounters(counters);
  }

  void Open(int device = 0) {
    aclInit(nullptr);
    ASSERT_EQ(aclrtSetDevice(device), 0);
    ASSERT_EQ(aclmdlLoadFromFile(ACLPROF_SOURCE_DIR "/tests/counters/model.pbtxt", &model_), 0);
  }

  void RunModel(int runs) const {
    for (int i = 0; i < runs; ++i) ASSERT_EQ(aclmdlExecute(model_, nullptr, nullptr), 0);
  }

  // Null after an error.
  aclprofxCounters* Make(uint32_t mode, std::vector<const char*> names, uint64_t period_ns = 0,
                         const char* group = "PipeUtilization") {
    const aclprofxCounterConfig config{sizeof config, group, names.data(),
                                       names.size(),  mode,  period_ns};
    count_ = names.size();
    aclprofxCreateCounters(&config, &made_.emplace_back());
    return made_.back();
  }

  std::vector<double> Read(aclprofxCounters* counters) const {
    std::vector<double> values(count_);
    EXPECT_EQ(aclprofxReadCounters(counters, values.data(), values.size()), 0);
    return values;
  }

  static std::string Refusal(const aclprofxCounters* counters) {
    return counters == nullptr ? aclprofxGetLastError() : "accepted";
  }

 private:
  uint32_t model_ = 0;
  size_t count_ = 0;
  std::vector<aclprofxCounters*> made_;
};

INSTANTIATE_TEST_SUITE_P(Modes, Counters, testing::Values(kByTime, kByTask));

TEST_P(Counters, StartReadResetStop) {
  Open();
  auto* counters = Make(GetParam(), {"aic_total_cycles", "aiv_total_cycles", "aic_mac_ratio",
                                     "aic_mac_time(us)", "frequency", "lost_records"});
  RunModel(1);
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  EXPECT_EQ(aclprofxStartCounters(counters), ACL_ERROR_PROF_ALREADY_RUN);
  RunModel(3);
  EXPECT_THAT(Read(counters), ElementsAre(3 * kCube, 3 * kVector, 0.4, DoubleEq(1200), 1800, 0));
  ASSERT_EQ(aclprofxResetCounters(counters), 0);
  EXPECT_THAT(Read(counters), ElementsAre(0, 0, 0, 0, 1800, 0));
  RunModel(2);
  ASSERT_EQ(aclprofxStopCounters(counters), 0);
  RunModel(1);
  EXPECT_EQ(Read(counters)[0], 2 * kCube);
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  RunModel(1);
  EXPECT_EQ(Read(counters)[0], kCube);
}

TEST_P(Counters, ReadingWhileAModelRunsLosesNothing) {
  Open();
  auto* counters = Make(GetParam(), {"aic_total_cycles", "aiv_total_cycles", "lost_records"});
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  std::atomic<bool> done = false;
  std::thread reader([&] {
    for (double last = 0; !done;) {
      const double now = Read(counters)[0];
      EXPECT_GE(now, std::exchange(last, now));
    }
  });
  RunModel(300);
  done = true;
  reader.join();
  EXPECT_THAT(Read(counters), ElementsAre(300 * kCube, 300 * kVector, 0));
}

TEST_P(Counters, TimeFollowsAChangeOfFrequency) {
  Open();
  auto* counters = Make(GetParam(), {"aicore_time", "frequency"});
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  RunModel(1);
  EXPECT_THAT(Read(counters), ElementsAre(1000, 1800));
  ASSERT_EQ(aclsimSetCoreFrequency(900), 0);
  Read(counters);  // Closes the sample that spans the change.
  RunModel(1);
  EXPECT_THAT(Read(counters), ElementsAre(3000, 900));
}

TEST_F(Counters, DevicesAndCoresAreChosenByName) {
  auto* counters =
      Make(kByTime, {"aic_total_cycles", "aic_total_cycles:device=2:core=0",
                     "aic_total_cycles:core=3:device=2", "aic_mac_ratio:device=2:core=3",
                     "aiv_total_cycles:device=2:core=3", "aiv_total_cycles:device=2:core=47"});
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  Open(2);
  RunModel(1);
  EXPECT_THAT(Read(counters), ElementsAre(0, 540'000, 360'000, 0.25, 180'000, 0));
}

TEST_F(Counters, CustomEventsAreCountedOnAnOlderChip) {
  setenv("ACLSIM_CHIP", "310P", 1);
  Open();
  auto* counters = Make(kByTime, {"r416"}, 20'000'000, "Custom:0x416");
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  RunModel(1);
  EXPECT_THAT(Read(counters), ElementsAre(720'000));
  EXPECT_THAT(Refusal(Make(kByTime, {"total_cycles"}, 0, "L2Cache")), HasSubstr("no metric group"));
}

TEST_F(Counters, LostCountersAreCounted) {
  setenv("ACLSIM_FAULTS", "lost_counters", 1);
  Open();
  auto* counters = Make(kByTask, {"aic_total_cycles", "lost_records"});
  ASSERT_EQ(aclprofxStartCounters(counters), 0);
  RunModel(2);
  EXPECT_THAT(Read(counters), ElementsAre(2 * kCube - 1'440'000, testing::Gt(0)));
}

TEST_F(Counters, WhatCannotBeServedIsRefused) {
  for (const uint64_t ns : {400'000, 9'000'000, 10'500'000, 1'001'000'000}) {
    EXPECT_THAT(Refusal(Make(kByTime, {"frequency"}, ns)), HasSubstr("whole milliseconds"));
  }
  EXPECT_THAT(Refusal(Make(kByTask, {"frequency"}, 10'000'000)), HasSubstr("no period"));
  EXPECT_THAT(Refusal(Make(kByTask, {"aic_mac_ratio:core=0"})), HasSubstr("not known by core"));
  EXPECT_THAT(Refusal(Make(kByTime, {"aic_mac_ratio:core=24"})), HasSubstr("the device has 24"));
  EXPECT_THAT(Refusal(Make(kByTime, {"aic_mac_ratio:device=8"})), HasSubstr("no device 8"));
  EXPECT_THAT(Refusal(Make(kByTime, {"aic_mac_ratio:tile=0"})), HasSubstr("NAME[:device=N]"));
  EXPECT_THAT(Refusal(Make(kByTime, {"aic_l1_read_bw"})), HasSubstr("has no metric"));
  setenv("METRICS_SAMPLING_PERIOD", "10ms", 1);
  EXPECT_THAT(Refusal(Make(kByTime, {"frequency"})), HasSubstr("METRICS_SAMPLING_PERIOD=10ms"));
}

TEST_F(Counters, SetsShareTheCountersOnlyIfTheyAgree) {
  Open();
  setenv("METRICS_SAMPLING_PERIOD", "50000000", 1);
  auto* first = Make(kByTime, {"aic_total_cycles"});
  ASSERT_EQ(aclprofxStartCounters(first), 0);
  RunModel(1);
  auto* second = Make(kByTime, {"aic_total_cycles"}, 50'000'000, "pipeutilization");
  ASSERT_EQ(aclprofxStartCounters(second), 0);
  for (auto* other : {Make(kByTime, {"frequency"}, 10'000'000), Make(kByTask, {"frequency"}),
                      Make(kByTime, {"frequency"}, 0, "Memory")}) {
    EXPECT_EQ(aclprofxStartCounters(other), ACL_ERROR_INVALID_PROFILING_CONFIG);
  }
  RunModel(2);
  EXPECT_THAT(Read(first), ElementsAre(3 * kCube));
  EXPECT_THAT(Read(second), ElementsAre(2 * kCube));
}

TEST_F(Counters, GroupsAndMetricsAreListed) {
  const char* groups[2];
  size_t count = 0;
  ASSERT_EQ(aclprofxListCounterGroups(0, groups, 2, &count), 0);
  EXPECT_EQ(count, 8);
  EXPECT_STREQ(groups[1], "PipeUtilization");
  aclprofxCounterInfo metrics[64];
  ASSERT_EQ(aclprofxListCounters(0, groups[1], metrics, 64, &count), 0);
  std::map<std::string, std::pair<std::string, uint32_t>> listed;
  for (size_t i = 0; i < count; ++i) listed[metrics[i].name] = {metrics[i].unit, metrics[i].kind};
  EXPECT_THAT(listed["aic_mac_time"], testing::Pair("us", ACLPROFX_COUNTER_SUMMED));
  EXPECT_THAT(listed["aic_mac_ratio"], testing::Pair("", ACLPROFX_COUNTER_AVERAGED));
  EXPECT_THAT(listed["frequency"], testing::Pair("MHz", ACLPROFX_COUNTER_LAST));
}

}  // namespace
