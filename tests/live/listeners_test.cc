// Features share one analysis, yet each must get what it would get alone.
#include "live/live_test.h"

namespace aclprof::test {
namespace {

class ListenersTest : public LiveTest {
 protected:
  // Another listener, which has seen all that happens in the test.
  void WatchFromTheStart(const std::string& step_range = "") {
    SetOptions({{"flight_threshold", "3600s"}, {"flight_ranges", "*"}, {"step_range", step_range}});
    ASSERT_OK(aclprofxStartFlightRecorder(out_.path().c_str()));
  }

  // Stops the statistics. By name, which for steps is empty.
  static std::map<std::string, uint64_t> FinalCounts(uint32_t kind) {
    EXPECT_OK(aclprofxStopStats());
    std::map<std::string, uint64_t> counts;
    aclprofxStatsSnapshot* snapshot = aclprofxCreateStatsSnapshot();
    for (size_t i = 0; i < aclprofxGetStatCount(snapshot); ++i) {
      aclprofxStat stat{sizeof(stat)};
      EXPECT_OK(aclprofxGetStat(snapshot, i, &stat));
      if (stat.kind == kind) counts[stat.name] = stat.count;
    }
    aclprofxDestroyStatsSnapshot(snapshot);
    return counts;
  }

  using Counts = std::map<std::string, uint64_t>;
};

TEST_F(ListenersTest, ASubscriptionGetsExactlyTheWorkBetweenItsTwoCalls) {
  OpenDevice();
  const uint32_t model = LoadModel(kTwoLayers);
  ASSERT_OK(aclprofxStartStats());
  for (int round = 0; round < 20; ++round) {
    Subscriber subscriber;
    Launch(Kernel("before"));
    Execute(model);
    ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
    Execute(model);
    Launch(Kernel("during"));
    ASSERT_OK(aclprofxDeviceUnSubscribe(0));
    EXPECT_THAT(subscriber.names(), testing::UnorderedElementsAre("fc", "relu", "during"));
  }
  EXPECT_EQ(FinalCounts(ACLPROFX_STAT_OPERATOR),
            (Counts{{"before", 20}, {"during", 20}, {"fc", 40}, {"relu", 40}}));
}

TEST_F(ListenersTest, ALateOneGetsNoOperatorThatWasLaunchedBeforeIt) {
  OpenDevice();
  WatchFromTheStart();
  ASSERT_EQ(aclsimLaunchKernel(Kernel("queued", 300'000'000), stream_), 0);
  ASSERT_OK(aclprofxStartStats());
  Launch(Kernel("after"));
  EXPECT_EQ(FinalCounts(ACLPROFX_STAT_OPERATOR), (Counts{{"after", 1}}));
}

TEST_F(ListenersTest, ALateOneGetsNoRangeThatWasOpenBeforeIt) {
  WatchFromTheStart();
  ASSERT_OK(aclprofPush(Stamp("outer")));
  ASSERT_OK(aclprofxStartStats());
  Range("inner");
  ASSERT_OK(aclprofPop());
  EXPECT_EQ(FinalCounts(ACLPROFX_STAT_RANGE), (Counts{{"inner", 1}}));
}

TEST_F(ListenersTest, EachHasItsOwnStepRange) {
  WatchFromTheStart("request");
  SetOptions({{"step_range", "token"}});
  ASSERT_OK(aclprofxStartStats());
  for (const char* name : {"request", "token", "token", "token"}) Range(name);
  EXPECT_EQ(FinalCounts(ACLPROFX_STAT_STEP), (Counts{{"", 3}}));
}

TEST_F(ListenersTest, BetterStepsThatALateOneNeverSawDoNotHideItsOwn) {
  OpenDevice();
  WatchFromTheStart("token");
  Execute(LoadModel(kTwoLayers), 5);
  ASSERT_OK(aclprofxStartStats());
  Range("token");
  Range("token");
  EXPECT_EQ(FinalCounts(ACLPROFX_STAT_STEP), (Counts{{"", 2}}));
}

}  // namespace
}  // namespace aclprof::test
