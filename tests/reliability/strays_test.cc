// Pushes and pops that do not pair up within one capture.
#include "harness.h"

namespace aclprof::test {
namespace {

using testing::ElementsAre;

class StraysTest : public ReliabilityTest {
 protected:
  static void Push(const char* message) { EXPECT_OK(aclprofPush(Stamp(message))); }
  void Restart() { ASSERT_OK(aclprofStart(Config(ACL_PROF_MSPROFTX, {}))); }

  static void Nest() {
    Push("outer");
    Push("inner");
    EXPECT_OK(aclprofPop());
    EXPECT_OK(aclprofPop());
  }

  // Stops, and gives the ranges in the order that they ended.
  static std::vector<std::string> Ranges() {
    std::vector<std::string> all;
    for (const Recorded::Range& range : Recorded(Stop()).ranges) {
      all.push_back(range.message + (range.open ? " (open)" : ""));
    }
    return all;
  }
};

TEST_F(StraysTest, APushBeforeStartLeavesLaterRangesRight) {
  StartStamps();
  Stop();
  Push("early");
  Restart();
  Nest();
  EXPECT_OK(aclprofPop());
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer", "inner", "outer"));
}

TEST_F(StraysTest, APopAfterStopLeavesLaterRangesRight) {
  StartStamps();
  Push("late");
  EXPECT_THAT(Ranges(), ElementsAre("late (open)"));
  EXPECT_OK(aclprofPop());
  Restart();
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer"));
}

TEST_F(StraysTest, AnExtraPopFailsAndLeavesLaterRangesRight) {
  StartStamps();
  Nest();
  EXPECT_EQ(aclprofPop(), -1);
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer", "inner", "outer"));
}

TEST_F(StraysTest, RangesOpenAtStopAreOpenThereAndAbsentFromTheNextCapture) {
  StartStamps();
  uint32_t started = 0;
  ASSERT_OK(aclprofRangeStart(Stamp("started"), &started));
  Push("pushed");
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer", "pushed (open)", "started (open)"));
  Restart();
  EXPECT_OK(aclprofPop());
  EXPECT_OK(aclprofRangeStop(started));
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer"));
}

TEST_F(StraysTest, FinalizeEmptiesTheStack) {
  StartStamps();
  Push("abandoned");
  ASSERT_OK(aclprofFinalize());
  StartStamps();
  EXPECT_EQ(aclprofPop(), -1);
  Nest();
  EXPECT_THAT(Ranges(), ElementsAre("inner", "outer"));
}

}  // namespace
}  // namespace aclprof::test
