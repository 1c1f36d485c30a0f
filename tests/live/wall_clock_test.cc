#include "export/exporter.h"
#include "live/live_test.h"

namespace aclprof::test {
namespace {

class WallClockTest : public LiveTest {
 protected:
  // Each range is named for the Unix time at which it starts.
  static void RangeNamedForNow() { Range(std::to_string(ClockNs(CLOCK_REALTIME))); }

  static void ExpectTrueUnixTimes(const Recorded& capture, size_t ranges) {
    ASSERT_EQ(capture.ranges.size(), ranges);
    for (const Recorded::Range& range : capture.ranges) {
      EXPECT_LT(std::abs(UnixNs(capture.info, range.start_ns) - std::stoll(range.message)),
                2 * kMillisecond);
    }
  }

  const TestClock clock_;
};

TEST_F(WallClockTest, UnixTimesFollowAStepEitherWay) {
  StartStamps();
  for (const int64_t step : {3600 * kSecond, -7200 * kSecond, int64_t{0}}) {
    RangeNamedForNow();
    clock_.Advance(kSecond);
    clock_.StepWallClock(step);
    clock_.Advance(kSecond);
  }
  const Recorded capture(Stop());
  ExpectTrueUnixTimes(capture, 3);
  EXPECT_THAT(
      capture.notes,
      testing::ElementsAre(testing::HasSubstr("stepped by +3600.000 s after 1.000 s, and 1 more")));
}

TEST_F(WallClockTest, UnixTimesFollowAnHourOfSlewingWithoutANote) {
  StartStamps();
  for (int second = 0; second < 3600; ++second) {
    if (second % 100 == 0) RangeNamedForNow();
    clock_.Advance(kSecond);
    clock_.StepWallClock(50 * kMicrosecond);
  }
  const Recorded capture(Stop());
  ExpectTrueUnixTimes(capture, 36);
  EXPECT_THAT(capture.notes, testing::IsEmpty());
}

TEST_F(WallClockTest, ASavedFlightHasTheTimesFromBeforeAStep) {
  ASSERT_OK(aclprofxStartFlightRecorder(out_.path().c_str()));
  RangeNamedForNow();
  clock_.Advance(kSecond);
  clock_.StepWallClock(3600 * kSecond);
  clock_.Advance(kSecond);
  RangeNamedForNow();
  const char* path = "";
  ASSERT_OK(aclprofxSaveFlightRecording(&path));
  ExpectTrueUnixTimes(Recorded(path), 2);
}

}  // namespace
}  // namespace aclprof::test
