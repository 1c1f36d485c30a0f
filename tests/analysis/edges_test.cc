// A capture that starts or ends on a busy device has lost nothing, and real losses still count.
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

DeviceInfo BusyDevice(driver::Chip chip = driver::Chip::k910B) {
  return MakeDevice(chip, "PipeUtilization");
}

// Task `id` lasts from 10,000 + 100 id for 50 ns.
void RunKernel(Rig& rig, uint16_t id, bool counted = true) {
  rig.Run(id, 10'000 + 100 * id, 10'050 + 100 * id);
  if (counted) rig.Pmu(id, 10'050 + 100 * id, 1);
}

TEST(Edges, WorkQueuedBeforeTheFirstReportIsNoLoss) {
  for (const AnalysisOptions& options : {AnalysisOptions{}, kOrdered}) {
    for (const bool launches_more : {false, true}) {
      Rig rig(options, BusyDevice());
      rig.Log(Function::kTaskEnd, 5, 10'550);
      rig.Pmu(5, 10'550, 1);
      for (const uint16_t id : {6, 7, 8}) RunKernel(rig, id);
      if (launches_more) rig.Launch(1000, 9, "first");
      rig.Idle(1000);
      if (launches_more) RunKernel(rig, 9);
      EXPECT_THAT(rig.Finish(), IsEmpty());
      EXPECT_EQ(rig.out.tasks.size(), launches_more ? 4 : 3);
      EXPECT_THAT(rig.out.notes, ElementsAre(HasSubstr("busy when the capture started")));
    }
  }
}

TEST(Edges, APlaceholderNeedsNoReport) {
  constexpr uint16_t kPlaceholderSqe = 3 << 10;
  for (const AnalysisOptions& options : {AnalysisOptions{}, kOrdered}) {
    Rig rig(options);
    rig.Launch(1000, 1, "a");
    RunKernel(rig, 1, false);
    for (const Function function : {Function::kTaskStart, Function::kTaskEnd}) {
      wire::StarsHead head = rig.Head(function, 2);
      head.bits |= kPlaceholderSqe;
      head.ticks = 20'000;
      rig.Send(driver::Channel::kStarsLog, head);
    }
    EXPECT_THAT(rig.Finish(), IsEmpty());
    EXPECT_THAT(rig.out.notes, IsEmpty());
    EXPECT_EQ(rig.out.tasks.at(1).name(), "PLACE_HOLDER_SQE");
  }
}

TEST(Edges, UnnamedTasksCountIfTheirReportsMayHaveBeenDropped) {
  Rig rig;
  rig.analysis.OnLoss(Loss::kReportsDropped, 4);
  rig.Launch(1000, 9, "first");
  for (const uint16_t id : {8, 9}) RunKernel(rig, id, false);
  EXPECT_EQ(rig.Finish(), (LossMap{{"reports_dropped", 4}, {"unnamed_tasks", 1}}));
  EXPECT_THAT(rig.out.notes, IsEmpty());
}

TEST(Edges, AGraphThatNobodyDescribedCountsFromItsNextRun) {
  Rig rig;
  rig.Log(Function::kTaskEnd, 1, 1000);
  for (uint64_t i = 2; i < 9; ++i) rig.Run(i % 3, 1000 * i, 1000 * i + 5);
  EXPECT_EQ(rig.Finish(), (LossMap{{"unnamed_tasks", 6}}));
}

TEST(Edges, AnEndWithoutAStartCountsOnceTheStreamHasLoggedOne) {
  Rig rig;
  rig.Launch(1000, 1, "a");
  RunKernel(rig, 1, false);
  rig.Log(Function::kTaskEnd, 2, 20'000);
  EXPECT_EQ(rig.Finish(), (LossMap{{"unpaired_task_records", 1}}));
}

TEST(Edges, AGraphNeedsNoCountersBeforeTheDevicesFirst) {
  for (const bool other_stream_had_one : {false, true}) {
    Rig rig({}, BusyDevice());
    rig.LoadModel(1000, 1, {"a", "b", "c", "d", "e"});
    if (other_stream_had_one) {
      rig.stream = 3;
      rig.Launch(2000, 0, "other");
      RunKernel(rig, 0);
      rig.stream = 2;
    }
    for (const uint16_t id : {1, 2, 3, 4}) RunKernel(rig, id, id % 2 == 0);
    EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_without_counters", other_stream_had_one ? 2 : 1}}));
  }
}

TEST(Edges, TheRecordOfAnInterruptedTaskShiftsNoOther) {
  for (const bool record_first : {false, true}) {
    Rig rig({}, BusyDevice(driver::Chip::k310P));
    rig.LoadModel(1000, 1, {"only"});
    const auto count = [&](uint64_t run) {
      rig.Send(driver::Channel::kAicorePmu, wire::AicorePmu{.cycles = run, .stream = 2});
    };
    if (record_first) count(1);
    rig.Send(driver::Channel::kHwtsLog, wire::HwtsLog{1, 0, wire::kMagic, 0, 0, kMs, 2});
    if (!record_first) count(1);
    rig.Run(0, 2 * kMs, 2 * kMs + 10);
    count(2);
    EXPECT_THAT(rig.Finish(), IsEmpty());
    EXPECT_EQ(rig.out.tasks.at(0).counters.value().cube.cycles, 2);
  }
}

TEST(Edges, WorkThatOutlastsTheCaptureIsNoLoss) {
  // The counters stop after task 2, and the log inside task 4 or just before it.
  for (const bool inside : {false, true}) {
    for (const uint16_t launched : {2, 9}) {
      Rig rig(kOrdered, BusyDevice());
      for (uint16_t id = 0; id <= launched; ++id) rig.Launch(1000 + 100 * id, id, "a");
      for (const uint16_t id : {0, 1, 2}) RunKernel(rig, id, id != 1);
      rig.Progress();
      rig.analysis.OnAnchor({0, 0, 10'260, 10'260, 1e9});
      RunKernel(rig, 3, false);
      if (inside) rig.Log(Function::kTaskStart, 4, 10'400);
      EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_without_counters", 1}})) << inside << launched;
      EXPECT_THAT(rig.out.notes, ElementsAre(HasSubstr("busy when the capture ended")));
    }
  }
}

TEST(Edges, ALogThatDiedInsideATaskHasLostItsTasksToo) {
  Rig rig({}, BusyDevice());
  for (uint16_t id = 0; id < 5; ++id) rig.Launch(1000 + 100 * id, id, "a");
  RunKernel(rig, 0, true);
  rig.Log(Function::kTaskStart, 1, 10'100);
  rig.Progress();
  rig.analysis.OnAnchor({0, 0, 2000 * kMs, 2000 * kMs, 1e9});
  EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_never_seen", 4}, {"unpaired_task_records", 1}}));
  EXPECT_THAT(rig.out.notes, IsEmpty());
}

TEST(Edges, ALogThatFellSilentBeforeTheEndHasLostItsTasks) {
  Rig rig({}, BusyDevice());
  for (uint16_t id = 0; id < 5; ++id) rig.Launch(1000 + 100 * id, id, "a");
  for (const uint16_t id : {0, 1}) RunKernel(rig, id, id == 0);
  rig.Progress();
  rig.analysis.OnAnchor({0, 0, kMs, kMs, 1e9});
  EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_never_seen", 3}, {"tasks_without_counters", 1}}));
  EXPECT_THAT(rig.out.notes, IsEmpty());
}

}  // namespace
}  // namespace aclprof::test
