// What a process can make more of for as long as it runs is remembered only up to a limit.
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

TEST(Limits, ABacklogOfTwoStreamsLeavesInOrderHoweverLong) {
  constexpr uint64_t kEach = 67'000;
  Rig rig({.ordered = true});
  for (uint64_t i = 0; i < 2 * kEach; ++i) {
    rig.stream = 2 + i / kEach;
    rig.Run(i % 1000, 1000 + 10 * i, 1005 + 10 * i);
  }
  rig.Finish();
  EXPECT_EQ(rig.out.tasks.size(), 2 * kEach);
  EXPECT_TRUE(std::is_sorted(rig.out.tasks.begin(), rig.out.tasks.end(),
                             [](const Task& a, const Task& b) { return a.start_ns < b.start_ns; }));
}

TEST(Limits, CallStacks) {
  Rig rig;
  for (uint64_t id = 1; id <= 65'536 + 3; ++id) rig.analysis.OnCallStack({id});
  rig.analysis.OnCallStack({1});
  EXPECT_EQ(rig.Finish(), (LossMap{{"names_dropped", 3}}));
  EXPECT_EQ(rig.out.stacks.size(), 65'536);
}

TEST(Limits, Groups) {
  Rig rig({.api_ranges = false});
  uint64_t time = 0;
  uint16_t id = 0;
  const auto index_in = [&](uint64_t group) {
    time += 1000;
    rig.Track(time + 10, ++id, reporter::kTrackFftsPlus);
    rig.Api(kLevelHccl, reporter::kHcclMainStream, time + 5, time + 15);
    rig.LaunchRange(time, "hcom_allReduce_");
    rig.Compact(time + 20, reporter::HcclOpInfo{.group = group});
    rig.Run(id, time + 100, time + 200);
    rig.out.tasks.clear();
    rig.out.collectives.clear();
    rig.analysis.Flush();
    return rig.out.collectives.at(0).index;
  };
  for (uint64_t group = 1; group <= 65'536; ++group) ASSERT_EQ(index_in(group), 0);
  EXPECT_EQ(index_in(1), 1);
  EXPECT_THAT(rig.out.notes, IsEmpty());
  EXPECT_EQ(index_in(65'537), 0);
  EXPECT_EQ(index_in(1), 0);
  EXPECT_THAT(rig.out.notes, ElementsAre(HasSubstr("too many groups")));
}

TEST(Limits, ThreadsThatNeverLeaveAModelCall) {
  for (const uint32_t threads : {4000, 5000}) {
    Rig rig;
    for (rig.thread = 1; rig.thread <= threads; ++rig.thread) {
      rig.ModelEvent(reporter::kModelExecute, 1000, 1);
      rig.Progress();
    }
    rig.thread = 1;
    rig.ModelEvent(reporter::kModelExecute, 2000, 1);
    EXPECT_EQ(rig.out.calls.size(), threads == 4000 ? 1 : 0);
  }
}

TEST(Limits, ThreadsThatEndInsideARange) {
  Rig rig;
  for (rig.thread = 1; rig.thread <= 20'000; ++rig.thread) {
    rig.StampAt(rig.thread, StampKind::kPush, 1);
  }
  rig.Progress();
  ASSERT_EQ(rig.out.ranges.size(), 20'000 - 16'384);
  EXPECT_THAT(std::tie(rig.out.ranges[0].thread, rig.out.ranges[0].open), FieldsAre(1, true));
  rig.Finish();
  EXPECT_EQ(rig.out.ranges.size(), 20'000);
}

TEST(Limits, ModelsWithAnIteration) {
  Rig rig;
  uint64_t time = 0;
  const auto remembers = [&](uint32_t model) {
    rig.Mark(++time, reporter::kTagStart, 1, model);
    rig.Mark(++time, reporter::kTagEnd, 1, model);
    rig.analysis.Flush();
    return rig.out.iterations.back().previous_end_ns.has_value();
  };
  for (uint32_t model = 1; model <= 4097; ++model) ASSERT_FALSE(remembers(model));
  EXPECT_TRUE(remembers(2));
  EXPECT_FALSE(remembers(1));
}

}  // namespace
}  // namespace aclprof::test
