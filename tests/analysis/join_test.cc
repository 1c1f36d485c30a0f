// Which operator a device task is: eager work, graphs and subtasks, with records in awkward orders.
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

TEST(Join, NamesAnEagerTaskInTheRoundThatCompletesIt) {
  Rig rig;
  rig.Launch(1000, 5, "Add", Kind::kMixAic, 2 << 16 | 20);
  rig.Run(5, 2000, 2500);
  rig.Progress();
  ASSERT_THAT(rig.out.Names(), ElementsAre("Add"));
  const Task& task = rig.out.tasks[0];
  EXPECT_THAT(std::tie(task.stream, task.id, task.start_ns, task.end_ns, task.duration_ns),
              FieldsAre(2, 5, 2000, 2500, 500));
  EXPECT_THAT(task.launch, FieldsAre(7, false, 1000, rig.out.calls.at(0).connection, 0, 0));
  EXPECT_THAT(std::tie(task.op->type, task.op->kind, task.op->blocks, task.op->mix_blocks),
              FieldsAre("Type", Kind::kMixAic, 20, 40));
  ASSERT_EQ(task.op->tensors.size(), 2);
  EXPECT_EQ(+task.op->tensors[0].shape[1], 5);
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

TEST(Join, GivesTheSameTaskForEveryOrderOfArrival) {
  std::array order = {0, 1, 2, 3};
  do {
    for (const AnalysisOptions& options : {AnalysisOptions{}, kOrdered}) {
      Rig rig(options);
      for (const int part : order) {
        if (part == 0) rig.Track(1010, 5);
        if (part == 1) rig.LaunchRange(1000, "Add");
        if (part == 2) rig.Details(1000, "Add");
        if (part == 3) rig.Run(5, 2000, 2500);
        rig.Idle(30);
      }
      rig.Idle(1000);
      ASSERT_THAT(rig.out.Names(), ElementsAre("Add")) << testing::PrintToString(order);
      EXPECT_EQ(rig.out.tasks[0].op->tensors.size(), 2);
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Join, WaitsForADeviceThatLagsByAMinute) {
  Rig rig;
  for (int i = 0; i < 50'000; ++i) rig.Launch(1000 + 100 * i, i, i % 2 ? "odd" : "even");
  rig.Idle(60'000);
  for (int i = 0; i < 50'000; ++i) rig.Run(i, 60'000 * kMs + 10 * i, 60'000 * kMs + 10 * i + 5);
  rig.Progress();
  ASSERT_EQ(rig.out.tasks.size(), 50'000);
  EXPECT_EQ(rig.out.Names().back(), "odd");
  EXPECT_EQ(rig.out.operators.size(), 2);
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

TEST(Join, TellsThreadsApartOnOneStream) {
  Rig rig;
  rig.thread = 8;
  rig.Launch(1005, 2, "second");
  rig.Run(1, 2000, 2100);
  rig.Run(2, 2200, 2300);
  rig.Launch(1105, 3, "third");
  rig.thread = 7;
  rig.Launch(1000, 1, "first");
  rig.Run(3, 2400, 2500);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_THAT(rig.out.Names(), ElementsAre("first", "second", "third"));
}

TEST(Join, FallsBackOnTheKernelsName) {
  Rig rig;
  rig.Track(1000, 1, reporter::kTrackAivec, rig.Id("add_custom"));
  rig.Run(1, 2000, 2100);
  rig.Idle(600);
  ASSERT_THAT(rig.out.Names(), ElementsAre("add_custom"));
  EXPECT_FALSE(rig.out.tasks[0].op->detailed);
  EXPECT_EQ(rig.out.tasks[0].op->kind, Kind::kAiVector);
  // Having learnt that this thread reports no launches, it no longer waits for them.
  rig.Track(3000, 2, reporter::kTrackAivec, rig.Id("add_custom"));
  rig.Run(2, 4000, 4100);
  rig.Idle(20);
  EXPECT_EQ(rig.out.tasks.size(), 2);
}

TEST(Join, CountsWhatEitherSideLost) {
  Rig rig;
  rig.Run(0, 500, 600);  // Queued before the capture.
  rig.Launch(1000, 1, "a");
  rig.Launch(1100, 2, "never ran");
  rig.Launch(1300, 4, "end lost");
  rig.Launch(1400, 5, "b");
  rig.Run(1, 2000, 2100);
  rig.Run(3, 2200, 2300);  // Its reports were dropped.
  rig.Log(Function::kTaskStart, 4, 2400);
  rig.Run(5, 2600, 2700);
  rig.Log(Function{20}, 6, 2800);
  rig.Progress();
  EXPECT_THAT(rig.out.Names(), ElementsAre("?", "a", "?", "b"));
  EXPECT_EQ(rig.Finish(), (LossMap{{"unnamed_tasks", 1},
                                   {"tasks_never_seen", 2},
                                   {"unpaired_task_records", 1},
                                   {"unknown_records", 1}}));
}

TEST(Join, CountsGapsInTheRollingCounter) {
  Rig rig;
  for (const int sequence : {14, 15, 0, 4}) {
    rig.Send(driver::Channel::kStarsLog,
             wire::StarsHead{static_cast<uint16_t>(36 | sequence << 6)});
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"device_sequence_gaps", 3}}));
}

TEST(Join, TakesADynamicModelsIdFromTheOpenExecution) {
  Rig rig;
  rig.ModelEvent(reporter::kModelExecute, 900, 42);
  rig.Launch(1000, 1, "inside");
  rig.Run(1, 1050, 1060);
  rig.Progress();
  rig.Launch(1100, 2, "inside");
  rig.ModelEvent(reporter::kModelExecute, 1200, 42);
  rig.Launch(1300, 3, "after");
  rig.Run(2, 2000, 2100);
  rig.Run(3, 2200, 2300);
  rig.Finish();
  ASSERT_EQ(rig.out.tasks.size(), 3);
  EXPECT_EQ(rig.out.tasks[0].model, 42);
  EXPECT_EQ(rig.out.tasks[1].model, 42);
  EXPECT_EQ(rig.out.tasks[2].model, kNoModel);
}

TEST(Join, RunsAStaticModelManyTimesThoughItsRecordsRepeat) {
  Rig rig;
  rig.LoadModel(1000, 3, {"conv", "relu"});
  rig.LoadModel(1000, 3, {"conv", "relu"});
  for (uint64_t run = 1; run <= 3; ++run) {
    rig.Run(0, run * kMs, run * kMs + 10);
    rig.Run(1, run * kMs + 20, run * kMs + 30);
    rig.Idle(20'000);
  }
  EXPECT_THAT(rig.out.Names(), ElementsAre("conv", "relu", "conv", "relu", "conv", "relu"));
  EXPECT_EQ(rig.out.tasks.back().model, 3);
  EXPECT_TRUE(rig.out.tasks.back().op->is_static);
  EXPECT_EQ(rig.out.tasks.back().op->tensors.size(), 2);
  EXPECT_EQ(rig.out.calls.size(), 3) << "one load and two launches";
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

TEST(Join, HoldsAModelsTracksThroughASlowLoad) {
  Rig rig;
  rig.persistent = true;
  rig.Track(1110, 0);
  rig.Idle(30'000);
  rig.ModelEvent(reporter::kModelLoad, 1000, 3);
  rig.LaunchRange(1100, "conv");
  rig.Run(0, 5000, 5100);
  rig.Idle(100);
  rig.Details(1100, "conv");
  rig.ModelEvent(reporter::kModelLoad, 1200, 3);
  rig.Progress();
  ASSERT_THAT(rig.out.Names(), ElementsAre("conv"));
  EXPECT_EQ(rig.out.tasks[0].op->type, "Type");
}

TEST(Join, TellsSuccessiveOwnersOfAStreamApartInOneRound) {
  Rig rig;
  rig.LoadModel(3 * kMs, 2, {"new"});
  rig.LoadModel(1 * kMs, 1, {"old", "stale"});
  rig.DestroyStream(5 * kMs);
  rig.Launch(6 * kMs, 0, "eager");
  rig.Run(0, 2 * kMs, 2 * kMs + 10);
  rig.Run(0, 4 * kMs, 4 * kMs + 10);
  rig.Run(0, 7 * kMs, 7 * kMs + 10);
  rig.Run(1, 8 * kMs, 8 * kMs + 10);
  rig.Finish();
  EXPECT_THAT(rig.out.Names(), ElementsAre("old", "new", "eager", "?"));
}

TEST(Join, NamesTheLastRunOfAnUnloadedModelOnADeviceThatRunsAhead) {
  Rig rig;
  rig.LoadModel(1000, 1, {"conv", "relu"});
  rig.Progress();
  rig.Run(0, 900 * kMs, 901 * kMs);
  rig.Run(1, 902 * kMs, 903 * kMs);
  rig.DestroyStream(2 * kMs);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_THAT(rig.out.Names(), ElementsAre("conv", "relu"));
}

TEST(Join, TellsSuccessiveModelsApartByTheirFlipsOnADeviceThatRunsAhead) {
  Rig rig;
  std::vector<std::string> names;
  for (uint64_t i = 1; i <= 10; ++i) {
    rig.LoadModel(1000 * i, i, {names.emplace_back(std::to_string(i))});
    rig.DestroyStream(1000 * i + 500);
    rig.Run(0, 900 * i * kMs, 900 * i * kMs + 10);
    rig.Flip(900 * i * kMs + 20, wire::kDestroyFlip);
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_EQ(rig.out.Names(), names);
}

TEST(Join, NamesACapturedGraphFromItsOperatorRecords) {
  Rig rig;
  rig.persistent = true;
  rig.Compact(900, reporter::CapturedStream{0, 2, 1, 9, 0});
  rig.Track(1000, 4, reporter::kTrackAicore, rig.Id("kernel_17"));
  std::vector<uint8_t> record =
      rig.Encode(1001,
                 reporter::CapturedOperator{9, 0, 2, 4, Kind::kAiCore, 8, rig.Id("MatMul"),
                                            rig.Id("T"), 0, 0, 0, 7},
                 24 + 64 + 7 * 44);
  rig.analysis.OnReport(reporter::Call::kAdditional, true, record);
  rig.Run(4, 2000, 2100);
  rig.Run(4, 3000, 3100);
  rig.Idle(100);
  ASSERT_THAT(rig.out.Names(), ElementsAre("MatMul", "MatMul"));
  EXPECT_EQ(rig.out.tasks[1].model, 9);
  EXPECT_EQ(rig.out.tasks[1].op->tensors.size(), 7);
  EXPECT_EQ(rig.out.tasks[1].host_type, "KERNEL_AICORE");
}

// As in the vendor's files, which keep each record's flag.
TEST(Join, TakesALaunchOfEitherFlagAndLetsItsTrackSayWhetherItLasts) {
  for (const bool in_graph : {false, true}) {
    Rig rig(kOrdered);
    for (uint16_t i = 0; i < 3; ++i) {
      rig.persistent = in_graph;
      rig.Track(1010 + 100 * i, i);
      rig.persistent = !in_graph;
      rig.LaunchRange(1000 + 100 * i, "Add");
      rig.Details(1000 + 100 * i, "Add");
      rig.Progress();
    }
    rig.Idle(3000);
    for (const uint64_t time : {2000, 3000}) rig.Run(1, time, time + 100);
    rig.Finish();
    ASSERT_THAT(rig.out.Names(), ElementsAre("Add", in_graph ? "Add" : "?"));
    EXPECT_EQ(rig.out.tasks[0].op->tensors.size(), 2);
    EXPECT_EQ(rig.out.tasks[0].launch.in_graph, in_graph);
  }
}

TEST(Join, KeepsAGraphsRecordsWhileItsThreadGoesOnWithEagerWork) {
  Rig rig;
  rig.persistent = true;
  rig.LaunchRange(1000, "graph");
  rig.Details(1000, "graph");
  rig.persistent = false;
  rig.stream = 3;
  for (uint16_t i = 0; i < 300; ++i) {
    rig.Launch(2000 + 100 * i, i, "eager");
    rig.Progress(10 * kMs);
  }
  rig.persistent = true;
  rig.stream = 2;
  rig.Track(1010, 0);
  rig.Run(0, 90'000, 90'100);
  rig.Idle(100);
  ASSERT_THAT(rig.out.Names(), ElementsAre("graph"));
  EXPECT_EQ(rig.out.tasks[0].op->tensors.size(), 2);
}

TEST(Join, RetiresACapturedGraphByItsModelId) {
  Rig rig;
  rig.persistent = true;
  for (const uint16_t model : {8, 9}) {
    rig.stream = model;
    rig.Launch(100 * model, 0, std::to_string(model));
    rig.Compact(1000, reporter::CapturedStream{0, rig.stream, 1, model, 0});
  }
  rig.Compact(kMs, reporter::CapturedStream{1, 0xFFFF, 1, 9, 0});
  rig.Idle(1000);
  for (rig.stream = 8; rig.stream <= 9; ++rig.stream) rig.Run(0, 2 * kMs, 2 * kMs + 10);
  rig.Finish();
  EXPECT_THAT(rig.out.Names(), ElementsAre("8", "?"));
}

TEST(Join, SkipsReportsOfUnknownTypesWithoutALoss) {
  Rig rig;
  for (const auto call :
       {reporter::Call::kEvent, reporter::Call::kCompact, reporter::Call::kAdditional}) {
    const reporter::InfoHead head{{reporter::kMagic, kLevelRuntime, 807, 7}, 0, 1000};
    rig.analysis.OnReport(call, true, BytesOf(head));
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

TEST(Join, GivesEachSubtaskItsOwnOperatorAndHidesTheirTask) {
  Rig rig;
  rig.Track(1010, 1, reporter::kTrackFftsPlus);
  rig.LaunchRange(1000, "subgraph");
  rig.Compact(1020, reporter::NodeInfo{rig.Id("subgraph"), Kind::kFftsPlus});
  rig.Details(1000, "a");
  rig.Details(1000, "b", Kind::kAiVector);
  rig.Additional(1020, reporter::ContextIds{rig.Id("a"), 1, {0}});
  rig.Additional(1020, reporter::ContextIds{rig.Id("b"), 2, {1, 3}});
  rig.Log(Function::kTaskStart, 1, 2000);
  for (int context = 0; context < 4; ++context) {
    rig.RunSubtask(1, context, 2010 + 20 * context, 2020 + 20 * context);
  }
  rig.Log(Function::kTaskEnd, 1, 2100);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_THAT(rig.out.Names(), ElementsAre("a", "b", "?", "b"));
  EXPECT_EQ(rig.out.tasks[3].context, 3);
  EXPECT_EQ(rig.out.tasks[3].op->kind, Kind::kAiVector);
}

TEST(Join, DecodesBothCodingsOfIds) {
  using enum wire::IdMode;
  EXPECT_THAT(DecodeIds(kClassic, 0x0005, 0x0123), FieldsAre(5, 0x0123));
  EXPECT_THAT(DecodeIds(kClassic, 0xB005, 0x0123), FieldsAre(5, 0xA123));
  EXPECT_THAT(DecodeIds(kClassic, 0x2123, 0x4005), FieldsAre(5, 0x4123));
  EXPECT_THAT(DecodeIds(kExpanded, 0x8123, 0x8005), FieldsAre(5, 0x8123));
  EXPECT_THAT(DecodeIds(kExpanded, 0x0905, 0x0123), FieldsAre(0x905, 0x0123));
  EXPECT_THAT(DecodeLogIds(kExpanded, {4 << 10, 0, 0x8123, 0x8005}), FieldsAre(0x123, 0x8005));
}

TEST(Join, HoldsDeviceRecordsThatOvertakeTheExpansionNotice) {
  Rig rig;
  rig.stream = 0x905;
  rig.Run(1, 2000, 2100);
  rig.Progress();
  rig.Progress();
  rig.Compact(900, reporter::StreamExpansion{1});
  rig.Launch(1000, 1, "Add");
  rig.Progress();
  ASSERT_THAT(rig.out.Names(), ElementsAre("Add"));
  EXPECT_EQ(rig.out.tasks[0].stream, 0x905);
}

TEST(Join, TakesA910AsAiCpuTasksFromTheOtherChannelHoweverLate) {
  Rig rig(kOrdered, MakeDevice(driver::Chip::k910A));
  rig.Launch(1000, 1, "core");
  rig.Launch(1100, 2, "cpu", Kind::kAiCpu);
  rig.Launch(1200, 3, "core");
  rig.Run(1, 2000, 2100);
  rig.Run(3, 2400, 2500);
  rig.Idle(100);
  for (const uint8_t state : {1, 2}) {
    rig.Send(driver::Channel::kTrack,
             wire::TrackTaskState{Rig::TrackHead(wire::TrackType::kTaskState, 2100 + 100 * state),
                                  2, 2, 1, state});
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_THAT(rig.out.Names(), ElementsAre("core", "cpu", "core"));
}

TEST(Join, GivesACopyItsSizeAndItsCall) {
  Rig rig(kOrdered);
  for (const uint64_t time : {1000, 1100}) {
    rig.Compact(time + 1, reporter::MemcpyInfo{time * 4, 0, 1});
    rig.Track(time + 80, time / 100, reporter::kTrackMemcpy);
    rig.Api(kLevelRuntime, 1001, time + 1, time + 90);
    rig.Api(kLevelAcl, 0x30001, time, time + 95);
    rig.Run(time / 100, time + 2000, time + 2050);
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  const Task& task = rig.out.tasks.at(0);
  EXPECT_EQ(task.name(), "MEMCPY_ASYNC");
  EXPECT_THAT(task.copy.value(), FieldsAre(4000, 1));
  EXPECT_EQ(task.launch.connection, rig.out.calls.at(1).connection);
}

TEST(Join, GivesALaunchTheStackStampedAfterIt) {
  Rig rig;
  for (int i = 0; i < 3; ++i) {
    rig.Launch(1000 + 100 * i, i, "Add");
    if (i == 1) rig.StampAt(1125, StampKind::kLaunchStack, 0, {.stack = 77});
    rig.Run(i, 2000 + 10 * i, 2005 + 10 * i);
  }
  rig.Finish();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(rig.out.tasks.at(i).launch.stack, i == 1 ? 77 : 0);
}

TEST(Join, LeavesOutTheCallsOfAWarmUpButNotThoseOfALoad) {
  Rig rig;
  rig.analysis.OnCapture({.collected = CollectionSpan{.start_ns = 5000}});
  rig.LoadModel(1000, 1, {"loaded"});
  rig.LaunchRange(2000, "warm-up");
  rig.LaunchRange(4990, "under way");
  std::vector<std::string_view> items;
  items.reserve(rig.out.calls.size());
  for (const ApiRange& call : rig.out.calls) items.push_back(call.item_name);
  EXPECT_THAT(items, ElementsAre("loaded", "", "under way"));
}

TEST(Join, GoesOnAfterAFlush) {
  Rig rig({}, MakeDevice(driver::Chip::k910B, "PipeUtilization"));
  rig.Launch(1000, 1, "a");
  rig.Launch(1100, 2, "b");
  rig.Run(1, 2000, 2100);
  rig.Log(Function::kTaskStart, 2, 2200);
  rig.analysis.Flush();
  EXPECT_THAT(rig.out.Names(), ElementsAre("a"));
  rig.Log(Function::kTaskEnd, 2, 2300);
  rig.Pmu(2, 2300, 1);
  rig.Progress();
  EXPECT_THAT(rig.out.Names(), ElementsAre("a", "b"));
}

TEST(Join, OrdersALongTaskBeforeTheShortOnesThatEndedFirst) {
  Rig rig(kOrdered);
  rig.Launch(1000, 1, "long");
  rig.Log(Function::kTaskStart, 1, 2000);
  rig.stream = 3;
  for (uint64_t i = 1; i <= 300; ++i) {
    rig.Launch(i * 10 * kMs, i, "short");
    rig.Run(i, i * 10 * kMs + 100, i * 10 * kMs + 200);
    rig.Progress(10 * kMs);
  }
  rig.stream = 2;
  rig.Log(Function::kTaskEnd, 1, 3001 * kMs);
  rig.Idle(1000);
  ASSERT_EQ(rig.out.tasks.size(), 301);
  EXPECT_EQ(rig.out.Names()[0], "long");
}

}  // namespace
}  // namespace aclprof::test
