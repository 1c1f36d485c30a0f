#include <deque>
#include <map>

#include "acl/acl_prof_unlisted.h"
#include "ascend/join/join.h"
#include "base/clock.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
using StampsTest = ProgramTest;

TEST_F(StampsTest, ASessionsFirstPushCountsEvenIfTheRingIsInUse) {
  OpenDevice();
  const Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Launch(Kernel("add"));
  // The page has only reports at first, and then also the label.
  for (int session = 0; session < 2; ++session) {
    ASSERT_OK(aclprofxStartStats());
    EXPECT_OK(aclprofPush(Stamp("request")));
    EXPECT_OK(aclprofMarkEx("ready", 5, stream_));
    EXPECT_OK(aclprofPop());
    ASSERT_OK(aclprofxStopStats());
  }
  EXPECT_OK(aclprofxDeviceUnSubscribe(0));
}

TEST_F(StampsTest, KeepTheirKindMessageThreadAndTimes) {
  StartStamps();
  const Stamp stamp("outer");
  const int64_t before = HostNs();
  aclprofPush(stamp);
  const int64_t inside = HostNs();
  // The message is the one set when the range opened.
  aclprofSetStampTraceMessage(stamp, "mark\0hidden", 11);
  aclprofSetStampCategory(stamp, 7);
  int32_t payload = 42;
  aclprofSetStampPayload(stamp, 5, &payload);
  aclprofMark(stamp);
  uint32_t id = 0;
  aclprofRangeStart(Stamp("across"), &id);
  usleep(3000);
  const int64_t still_inside = HostNs();
  aclprofPop();
  const int64_t after = HostNs();
  uint32_t stopper = 0;
  std::thread([&] {
    stopper = gettid();
    aclprofRangeStop(id);
  }).join();

  const Recorded capture(Stop());
  ASSERT_THAT(capture.messages(), UnorderedElementsAre("mark", "outer", "across"));
  std::map<std::string, UserRange> ranges;
  for (const auto& range : capture.ranges) ranges[range.message] = range;
  constexpr int64_t kClockError = 10 * kMicrosecond;
  EXPECT_EQ(ranges["outer"].kind, UserRange::Kind::kPushPop);
  EXPECT_EQ(ranges["outer"].thread, gettid());
  EXPECT_EQ(ranges["outer"].label.category, 0);
  EXPECT_GE(ranges["outer"].start_ns, before - kClockError);
  EXPECT_LE(ranges["outer"].start_ns, inside + kClockError);
  EXPECT_GE(ranges["outer"].end_ns, still_inside - kClockError);
  EXPECT_LE(ranges["outer"].end_ns, after + kClockError);
  EXPECT_EQ(ranges["mark"].label.category, 7);
  EXPECT_EQ(ranges["mark"].label.payload_type, 5);
  EXPECT_EQ(ranges["mark"].label.payload, 42);
  EXPECT_EQ(ranges["across"].thread, gettid());
  EXPECT_EQ(ranges["across"].end_thread, stopper);
}

// Each thread nests four ranges, named after itself and their depth.
class NestedRanges : public EventSink {
 public:
  static constexpr uint32_t kThreads = 4;
  static constexpr uint32_t kDepth = 4;
  static constexpr uint64_t kPerThread = Scaled(1'000'000);

  static void Make() {
    std::vector<std::thread> threads;
    threads.reserve(kThreads);
    for (uint32_t i = 0; i < kThreads; ++i) {
      threads.emplace_back([] {
        std::deque<Stamp> stamps;
        for (uint32_t depth = 1; depth <= kDepth; ++depth)
          stamps.emplace_back(Name(gettid(), depth));
        aclError errors = 0;
        for (uint64_t made = 0; made < kPerThread; made += kDepth) {
          for (const Stamp& stamp : stamps) errors |= aclprofPush(stamp);
          for (uint32_t depth = 0; depth < kDepth; ++depth) errors |= aclprofPop();
        }
        EXPECT_EQ(errors, 0);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  explicit NestedRanges(const std::filesystem::path& capture) {
    Analysis analysis(*this, MakeAscendJoin);
    EXPECT_TRUE(OpenCapture(capture).value()->Read(analysis, {}).ok());
    analysis.Finish();
  }

  void OnUserRange(const UserRange& range) override {
    const uint64_t key = uint64_t{range.thread} << 32 | range.depth;
    ++(range.label.message == AsText(BytesOf(Printable(key))) && !range.open &&
               range.start_ns <= range.end_ns
           ? right
           : wrong);
  }
  void OnFinish(const LossCounts& counts) override { losses = counts; }

  uint64_t right = 0;
  uint64_t wrong = 0;
  LossCounts losses;

 private:
  // A key's sixteen digits as letters; cheap enough for four million comparisons.
  static std::array<uint64_t, 2> Printable(uint64_t key) {
    constexpr uint64_t kLow = 0x0F0F0F0F0F0F0F0F;
    constexpr uint64_t kLetters = 0x6161616161616161;
    return {(key & kLow) + kLetters, (key >> 4 & kLow) + kLetters};
  }
  static std::string Name(uint64_t thread, uint32_t depth) {
    return std::string(AsText(BytesOf(Printable(thread << 32 | depth))));
  }
};

// The small limit makes the rings overflow again and again.
TEST_F(StampsTest, FourThreadsGiveExactlyTheRangesThatWereNotDropped) {
  ASSERT_OK(aclprofxSetOption("memory_limit", "4MB"));
  StartStamps();
  NestedRanges::Make();
  const NestedRanges ranges(Stop());
  EXPECT_EQ(ranges.wrong, 0);
  EXPECT_GT(ranges.right, 0);
  EXPECT_EQ(ranges.right + ranges.losses[Loss::kStampsDropped],
            NestedRanges::kThreads * NestedRanges::kPerThread);
  EXPECT_EQ(ranges.losses[Loss::kStampsDropped], LossCount("stamps_dropped"));
  EXPECT_EQ(ranges.losses[Loss::kRangeEndsDropped], 0);
}

TEST_F(StampsTest, MoreRangesCanBeOpenThanTheTableOfThemHolds) {
  StartStamps();
  const Stamp stamp("open");
  std::vector<uint32_t> ids(20'000);
  for (uint32_t& id : ids) ASSERT_OK(aclprofRangeStart(stamp, &id));
  for (const uint32_t id : ids) ASSERT_OK(aclprofRangeStop(id));
  const Recorded capture(Stop());
  EXPECT_EQ(capture.ranges.size(), ids.size());
  EXPECT_THAT(capture.ranges, testing::Each(testing::Field(&UserRange::open, false)));
}

TEST_F(StampsTest, ASecondDestroyDoesNotHandOutOneStampTwice) {
  StartStamps();
  void* stamp = aclprofCreateStamp();
  aclprofSetStampTraceMessage(stamp, "old", 3);
  aclprofDestroyStamp(stamp);
  aclprofDestroyStamp(stamp);
  void* first = aclprofCreateStamp();
  const Stamp second("new");
  EXPECT_NE(first, static_cast<void*>(second));
  aclprofMark(first);
  aclprofDestroyStamp(first);
  EXPECT_THAT(Recorded(Stop()).messages(), ElementsAre(""));
}

TEST_F(StampsTest, TheSwitchPausesRecording) {
  StartStamps();
  aclprofMsproftxSwitch(false);
  EXPECT_OK(aclprofMark(Stamp("paused")));
  aclprofMsproftxSwitch(true);
  EXPECT_OK(aclprofMark(Stamp("resumed")));
  EXPECT_THAT(Recorded(Stop()).messages(), ElementsAre("resumed"));
}

TEST_F(StampsTest, ARangePushedDuringAPauseEndsNoOther) {
  StartStamps();
  aclprofPush(Stamp("ended during the pause"));
  aclprofMsproftxSwitch(false);
  aclprofPop();
  aclprofPush(Stamp("pushed during the pause"));
  aclprofMsproftxSwitch(true);
  EXPECT_OK(aclprofPop());
  const Recorded capture(Stop());
  ASSERT_THAT(capture.messages(), ElementsAre("ended during the pause"));
  EXPECT_TRUE(capture.ranges[0].open);
}

TEST_F(StampsTest, AMarkOnAStreamWaitsForTheWorkBeforeIt) {
  OpenDevice();
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_MSPROFTX | ACL_PROF_TASK_TIME)));
  ASSERT_OK(aclsimLaunchKernel(Kernel("slow", 5 * kMillisecond), stream_));
  ASSERT_OK(aclprofMarkEx("after", 5, stream_));
  aclrtSynchronizeStream(stream_);
  const Recorded capture(Stop());
  ASSERT_THAT(capture.messages(), ElementsAre("after"));
  ASSERT_EQ(capture.operators.size(), 1);
  EXPECT_GE(capture.ranges[0].device_start_ns, capture.operators[0].end_ns - kMicrosecond);
}

}  // namespace
}  // namespace aclprof::test
