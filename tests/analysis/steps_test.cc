// The user's ranges, steps from each source, and where a step's time went.
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

using enum StampKind;

auto Spans(const Recorder& out) {
  std::vector<std::tuple<std::string, int64_t, int64_t, bool>> spans;
  spans.reserve(out.ranges.size());
  for (const auto& r : out.ranges) spans.emplace_back(r.message, r.start_ns, r.end_ns, r.open);
  return spans;
}

TEST(Ranges, StayRightAroundLostPushesAndPops) {
  Rig rig;
  rig.StampAt(5, kPop, 3);  // Pushed before the capture.
  rig.StampAt(10, kPush, 1, {"outer"});
  rig.StampAt(20, kPop, 2);  // Its push was dropped.
  rig.StampAt(30, kPush, 2, {"pop lost"});
  rig.StampAt(40, kPush, 2, {"inner"});
  rig.StampAt(45, kMark, 0, {"mark"});
  rig.StampAt(50, kPop, 2);
  rig.StampAt(60, kPop, 1);
  rig.StampAt(70, kPush, 1, {"never popped"});
  rig.Progress(100);
  rig.Finish();
  EXPECT_THAT(Spans(rig.out),
              ElementsAre(FieldsAre("pop lost", 30, 40, true), FieldsAre("mark", 45, 45, false),
                          FieldsAre("inner", 40, 50, false), FieldsAre("outer", 10, 60, false),
                          FieldsAre("never popped", 70, 100, true)));
}

TEST(Ranges, CanStopOnAnotherThreadWhoseStampsComeFirst) {
  Rig rig;
  rig.StampAt(10, kRangeStart, 1, {"an hour"});
  rig.thread = 8;
  rig.StampAt(90, kRangeStop, 2);
  rig.thread = 7;
  rig.StampAt(20, kRangeStart, 2, {"request"});
  rig.Idle(30'000);
  rig.StampAt(3'600'000 * kMs, kRangeStop, 1);
  EXPECT_THAT(Spans(rig.out), ElementsAre(FieldsAre("request", 20, 90, false),
                                          FieldsAre("an hour", 10, 3'600'000 * kMs, false)));
  EXPECT_EQ(rig.out.ranges[0].end_thread, 8);
}

TEST(Ranges, ThatNeverEndAreGivenUpAtALimit) {
  Rig rig;
  for (uint32_t i = 1; i <= 70'000; ++i) {
    rig.StampAt(i, kPush, i & 0xFFFF);
    rig.StampAt(i, kRangeStart, i);
    if (i % 1000 == 0) rig.Progress();
  }
  EXPECT_GE(rig.out.ranges.size(), 140'000 - 4096 - 32'768);
  rig.Finish();
  EXPECT_EQ(rig.out.ranges.size(), 140'000);
}

TEST(Ranges, WaitForTheirMarksOnADevice) {
  Rig rig(kOrdered);
  rig.Track(9, 1, reporter::kTrackProfilerTrace);
  rig.StampAt(10, kStreamMark, 5, {"mark"});
  rig.StampAt(20, kRangeStart, 6, {"range", rig.Id("domain")});
  rig.StampAt(30, kRangeStop, 6);
  rig.Idle(3000);
  rig.Mark(1000, reporter::kTagMark, 5);
  rig.Mark(2000, reporter::kTagRangeEdge, 6);
  rig.Mark(3000, reporter::kTagRangeEdge, 6);
  ASSERT_EQ(rig.out.ranges.size(), 2);
  EXPECT_EQ(rig.out.ranges[0].device_start_ns, 1000);
  const UserRange& range = rig.out.ranges[1];
  EXPECT_THAT(std::tie(range.domain, range.device, range.device_start_ns, range.device_end_ns),
              FieldsAre("domain", 0, 2000, 3000));
}

TEST(Steps, OfAUserRangeOwnWhatTheyLaunchedHoweverLateItRuns) {
  Rig rig(kOrdered);
  rig.analysis.OnCapture({.step_range = "request"});
  for (uint64_t i = 0; i < 50; ++i) {
    const uint64_t host = (i + 1) * 100 * kMs;
    rig.StampAt(host, kPush, 1, {"request"});
    rig.Launch(host + 10, 2 * i, "a");
    rig.Launch(host + 100, 2 * i + 1, "b");
    rig.StampAt(host + 200, kPop, 1);
    rig.Run(2 * i, host + 1000, host + 1300);
    rig.Run(2 * i + 1, host + 1400, host + 1500);
    rig.Progress(100 * kMs);
  }
  EXPECT_GT(rig.out.steps.size(), 40) << "steps are not held to the end";
  rig.Finish();
  ASSERT_EQ(rig.out.steps.size(), 50);
  for (size_t i = 0; i < 50; ++i) {
    const Step& step = rig.out.steps[i];
    EXPECT_THAT(std::tuple(step.index, step.device, step.end_ns - step.start_ns),
                FieldsAre(i + 1, 0, 1500));
    EXPECT_THAT(step.time, FieldsAre(400, 0, 0, 100, 0, 1000));
    EXPECT_EQ(rig.out.tasks.at(2 * i + 1).step.id, step.id);
  }
}

TEST(Steps, ComeFromTheBestSourceSoFar) {
  Rig rig;
  rig.analysis.OnCapture({.step_range = "request"});
  rig.Compact(1, reporter::StreamExpansion{0});
  for (uint64_t level = 0; level < 4; ++level) {
    const uint64_t t = 1000 * (level + 1);
    rig.StampAt(t, kPush, 1, {"request"});
    if (level >= 1) rig.ModelEvent(reporter::kModelExecute, t + 1, 3);
    if (level >= 3) rig.Mark(t + 2, reporter::kTagStepStart, 50);
    if (level >= 2) rig.Mark(t + 3, reporter::kTagStart, level, 3);
    if (level >= 2) rig.Mark(t + 4, reporter::kTagEnd, level, 3);
    if (level >= 3) rig.Mark(t + 5, reporter::kTagStepEnd, 50);
    if (level >= 1) rig.ModelEvent(reporter::kModelExecute, t + 6, 3);
    rig.StampAt(t + 7, kPop, 1);
  }
  std::vector<std::tuple<Step::Source, uint64_t, int64_t>> steps;
  for (const Step& s : rig.out.steps) steps.emplace_back(s.source, s.index, s.end_ns - s.start_ns);
  using enum Step::Source;
  EXPECT_THAT(steps, ElementsAre(FieldsAre(kUserRange, 1, 7), FieldsAre(kModelCall, 1, 5),
                                 FieldsAre(kModelMarks, 2, 1), FieldsAre(kStepMarks, 50, 3)));
  EXPECT_EQ(rig.out.iterations.size(), 3);
}

TEST(Steps, MarkedOnADeviceOwnWhatStartsBetweenTheMarks) {
  Rig rig(kOrdered);
  rig.LoadModel(100, 3, {"a"});
  for (const uint64_t t : {1000, 2000, 3000}) rig.Run(0, t, t + 100);
  rig.Idle(100);
  rig.Mark(1900, reporter::kTagStart, 8, 3);
  rig.Mark(2200, reporter::kTagEnd, 8, 3);
  rig.Finish();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(rig.out.tasks.at(i).step.index, i == 1 ? 8 : 0);
  ASSERT_EQ(rig.out.steps.size(), 1);
  EXPECT_THAT(rig.out.steps[0].time, FieldsAre(100, 0, 0, 0, 0, 100));
}

TEST(Iterations, HoldTheMarksBetweenTheirEdges) {
  Rig rig;
  uint64_t time = 0;
  for (const uint64_t index : {1, 2}) {
    for (const int tag : {0, 20'000, 20'001, 2, 10'000, 3, 10'001, 4, 1})
      rig.Mark(time += 10, tag, index, 3);
  }
  rig.Finish();
  ASSERT_EQ(rig.out.iterations.size(), 2);
  EXPECT_FALSE(rig.out.iterations[0].previous_end_ns);
  EXPECT_THAT(rig.out.iterations[1],
              FieldsAre(0, 2, 3, 2, 100, 170, 130, 150, 80, ElementsAre(FieldsAre(140, 160)),
                        ElementsAre(FieldsAre(110, 120))));
}

}  // namespace
}  // namespace aclprof::test
