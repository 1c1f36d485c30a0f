// Which task a counter record, an L2 record or an AI CPU record belongs to.
#include "analysis/rig.h"
#include "ascend/join/device/counter_records.h"

namespace aclprof::test {
namespace {

constexpr uint16_t kPlus = wire::kFftsPlus << 13;

DeviceInfo CountingDevice(driver::Chip chip = driver::Chip::k910B) {
  return MakeDevice(chip, "PipeUtilization");
}

TEST(Counters, OneLostRecordMovesNoOtherInAHundredThousandReplays) {
  constexpr uint64_t kRuns = 100'000, kLostRun = 31'337;
  Rig rig({}, CountingDevice());
  rig.LoadModel(1000, 1, {"only"});
  uint64_t run = 0;
  const auto check = [&] {
    for (const Task& task : rig.out.tasks) {
      ++run;
      ASSERT_EQ(task.counters ? task.counters->cube.cycles : 0, run == kLostRun ? 0 : run);
    }
    rig.out.tasks.clear();
  };
  // The counters run a thousand executions behind the task log.
  for (uint64_t i = 1; i <= kRuns + 1000; ++i) {
    if (i <= kRuns) rig.Run(0, i * 10'000, i * 10'000 + 500);
    if (const uint64_t late = i - 1000; i > 1000 && late != kLostRun) {
      rig.Pmu(0, late * 10'000 + 500, late);
    }
    if (i % 100 != 0) continue;
    rig.Progress(kMs);
    check();
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_without_counters", 1}}));
  check();
  EXPECT_EQ(run, kRuns);
}

// The worst case for a search by ids: all records are there at once, and all have the same ids.
TEST(Counters, MatchingLooksAtEachRecordAFixedNumberOfTimes) {
  for (const uint64_t runs : {1000, 80'000}) {
    CounterRecords records;
    LossCounts losses;
    for (uint64_t i = 0; i < runs; ++i) {
      for (const bool block : {true, true, false}) {
        if (i != runs / 2)
          records.Add({i * 10 + 5, {i}, {0, block, block, true, false}, 9}, losses);
      }
    }
    records.Sort();
    for (uint64_t i = 0; i < runs; ++i) {
      const Execution execution{.start = i * 10, .end = i * 10 + 5, .context = 0, .id = 9};
      records.Check(execution, {1, 2});
      const auto counters = records.Take(execution, {1, 2}, losses);
      ASSERT_EQ(counters ? counters->vector.cycles : 0, i == runs / 2 ? 0 : 2 * i);
      records.DropBefore(execution.end, losses);
    }
    EXPECT_LE(records.visits(), 2 * 3 * runs);
    EXPECT_THAT(Nonzero(losses), IsEmpty());
  }
}

// Task 1, with two cube blocks and four vector blocks.
void RunMixedKernel(Rig& rig) {
  rig.Launch(1000, 1, "mix", Kind::kMixAic, 2 << 16 | 2);
  rig.Log(Function::kTaskStart, 1, 2000);
  rig.RunSubtask(1, 0, 2000, 3000);
  rig.Log(Function::kTaskEnd, 1, 3000);
}

TEST(Counters, SumAMixedKernelsOtherSideFromItsBlocks) {
  Rig rig({}, CountingDevice());
  RunMixedKernel(rig);
  rig.Pmu(1, 3000, 900, wire::kSubtaskMixCube | 1 << 10, kPlus);
  rig.Pmu(1, 2900, 450, wire::kSubtaskMixCube, kPlus, Function::kBlockPmu);
  rig.Progress();
  EXPECT_THAT(rig.out.tasks, IsEmpty());
  for (const uint64_t end : {2990, 2000, 2500}) {
    rig.Pmu(1, end, 100, wire::kSubtaskMixCube, kPlus | 1, Function::kBlockPmu);
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"block_counters_missing", 1}}));
  ASSERT_EQ(rig.out.tasks.size(), 1);
  const TaskCounters counters = rig.out.tasks[0].counters.value();
  EXPECT_THAT(std::tie(counters.cube.cycles, counters.cube_extent, counters.vector.cycles,
                       counters.vector_extent, counters.overflow),
              FieldsAre(900, 2, 300, 3, true));
}

TEST(Counters, WaitForTheRestOfAMixedKernelsBlocks) {
  Rig rig({}, CountingDevice());
  RunMixedKernel(rig);
  rig.Pmu(1, 3000, 900, wire::kSubtaskMixCube, kPlus);
  for (int block = 0; block < 4; ++block) {
    rig.Pmu(1, 3000, 100, wire::kSubtaskMixCube, kPlus | 1, Function::kBlockPmu);
    rig.Idle(20);
  }
  EXPECT_EQ(rig.Finish(), LossMap());
  EXPECT_EQ(rig.out.tasks.at(0).counters->vector.cycles, 400);
}

TEST(Counters, CountEachKindOfMismatch) {
  Rig rig({}, CountingDevice());
  rig.Launch(1000, 1, "a");
  rig.Launch(1100, 2, "b");
  rig.Run(1, 2000, 2100);
  rig.Run(2, 2200, 2300);
  rig.Pmu(1, 1999, 10);
  rig.Pmu(1, 2000, 11);
  rig.Pmu(1, 2100, 12);
  rig.Pmu(2, 2301, 13);
  rig.Pmu(3, 2400, 14, 0, 1, Function::kBlockPmu);
  EXPECT_EQ(rig.Finish(), (LossMap{{"counters_without_task", 2},
                                   {"counters_duplicated", 1},
                                   {"tasks_without_counters", 1},
                                   {"block_counters_unused", 1}}));
  EXPECT_EQ(rig.out.tasks.at(0).counters.value().cube.cycles, 11);
}

TEST(Counters, ThatOverflowedAreKeptAndTheirOperatorsNamed) {
  Rig rig({}, CountingDevice());
  for (uint64_t i = 0; i < 60; ++i) {
    rig.Launch(1000 + 100 * i, i, "op" + std::to_string(i / 2));
    rig.Run(i, 10'000 + 200 * i, 10'100 + 200 * i);
    rig.Pmu(i, 10'100 + 200 * i, 7, i >= 2 ? 1 << 10 : 0);
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_EQ(rig.out.tasks.at(2).counters.value().cube.cycles, 7);
  ASSERT_EQ(rig.out.notes.size(), 16 + 1);
  EXPECT_THAT(rig.out.notes.front(), HasSubstr("of op1 overflowed"));
  EXPECT_THAT(rig.out.notes.back(), HasSubstr("further operators"));
}

TEST(Counters, WithoutTimesLoseOnlyTheRecordThatIsLeftOver) {
  Rig rig({}, CountingDevice(driver::Chip::k310P));
  rig.Launch(1000, 200, "first to be reported");
  for (uint16_t id = 0; id <= 200; ++id) {
    // Task 0 has lost its log, and 1 is a copy.
    if (id != 0) rig.Run(id, 2000 + 10 * id, 2005 + 10 * id);
    if (id == 1) continue;
    rig.Send(driver::Channel::kAicorePmu, wire::AicorePmu{.task = id, .cycles = id, .stream = 2});
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"counters_without_task", 1}}));
  EXPECT_EQ(rig.out.tasks.at(1).counters.value().cube.cycles, 2);
}

TEST(Counters, TakeTheFrequencyAtTheirEndAndSurviveAZero) {
  Rig rig({}, CountingDevice());
  rig.Send(driver::Channel::kFrequency,
           wire::FrequencyChanges{3, 0, {{2250, 1200}, {2350, 0}, {9000, 800}}});
  for (uint64_t i = 0; i < 3; ++i) {
    rig.Launch(1000 + 100 * i, i, "a");
    rig.Run(i, 2000 + 200 * i, 2100 + 200 * i);
    rig.Pmu(i, 2100 + 200 * i, 1);
  }
  rig.Finish();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(rig.out.tasks.at(i).counters.value().mhz, i ? 1200 : 1800);
}

TEST(Counters, WithoutTimesGoByOrderAcrossGapsOnEitherSide) {
  Rig rig({}, CountingDevice(driver::Chip::k310P));
  rig.LoadModel(1000, 1, {"a", "b", "c", "d", "e"});
  for (uint64_t i = 1; i <= 20; ++i) {
    const auto id = static_cast<uint16_t>((i - 1) % 5);
    if (i != 14) rig.Run(id, i * kMs, i * kMs + 10);
    if (i != 7) {
      rig.Send(driver::Channel::kAicorePmu, wire::AicorePmu{.task = id, .cycles = i, .stream = 2});
    }
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"counters_without_task", 1}, {"tasks_without_counters", 1}}));
  ASSERT_EQ(rig.out.tasks.size(), 19);
  for (const Task& task : rig.out.tasks) {
    const uint64_t i = task.start_ns / kMs;
    EXPECT_EQ(task.counters ? task.counters->cube.cycles : 0, i == 7 ? 0 : i);
  }
}

TEST(Details, ReachTheirTasksFromChannelsThatLag) {
  Rig rig(kOrdered);
  rig.analysis.OnCapture(
      {.flags = reporter::kSwitchTaskTimeL1 | reporter::kSwitchAicpu | reporter::kSwitchL2Cache});
  rig.Launch(1000, 1, "core");
  rig.Launch(1100, 2, "cpu", Kind::kAiCpu);
  rig.Send(driver::Channel::kTrack,
           wire::TrackBlocks{Rig::TrackHead(wire::TrackType::kBlocks, 2000), 2, 1, 13});
  rig.Run(1, 2000, 2100);
  rig.Run(2, 2200, 9000);
  rig.Idle(20);
  rig.Send(driver::Channel::kL2Cache, wire::L2Cache{0, 2, 1, 0, {1, 20, 300, 4, 50, 60, 7, 8}});
  wire::AicpuOperator op{2, 2, 0, 100, 2250, 101, 105, 107};
  op.dispatch_us = 3;
  op.total_us = 9;
  rig.analysis.OnChannel(0, driver::Channel::kAicpu, rig.Encode(0, op, 256));
  rig.Finish();
  ASSERT_EQ(rig.out.tasks.size(), 2);
  EXPECT_THAT(rig.out.tasks[0].l2.value(), FieldsAre(320, 110, 7));
  EXPECT_EQ(rig.out.tasks[0].op->blocks, 13);
  EXPECT_THAT(rig.out.tasks[1].aicpu.value(), FieldsAre(2250, 4, 2, 3, 9));
}

DeviceInfo SamplingDevice() {
  DeviceInfo info = CountingDevice();
  info.counter_hz = 50e6;
  info.cube_cores = 20;
  info.sample_period_ms = 10;
  return info;
}

wire::CoreSample HalfBusy(uint64_t time_ns, uint8_t core) {
  return {.mode = 1, .cycles = 9'000'000, .time_ns = time_ns, .core = core};
}

TEST(Samples, CountNanosecondsOfTheDevicesOwnClock) {
  Rig rig({}, SamplingDevice());
  rig.analysis.OnAnchor({0, 0, 123'456'789, 1000 * kMs, 50e6});
  rig.analysis.OnAnchor({MonotonicClock(0), 0, 7000 * kMs, 1000 * kMs, 1e9});
  // 25 ms after the anchors.
  rig.Send(driver::Channel::kFrequency,
           wire::FrequencyChanges{.count = 1, .entries = {{123'456'789 + 1'250'000, 900}}});
  for (const uint64_t ms : {7010, 7020, 7040}) {
    rig.Send(driver::Channel::kFftsSamples, HalfBusy(ms * kMs, 0));
  }
  rig.Finish();
  std::vector<std::pair<int64_t, double>> samples;
  for (const CoreSample& s : rig.out.samples) samples.emplace_back(s.host_ns / kMs, s.utilization);
  EXPECT_THAT(samples, ElementsAre(FieldsAre(1010, 50), FieldsAre(1020, 50), FieldsAre(1040, 50)));
}

TEST(Samples, WithoutAnAnchorBeginOnePeriodIntoTheCapture) {
  Rig rig({}, SamplingDevice());
  rig.analysis.OnCapture({.start_ns = 1000 * kMs});
  rig.Send(driver::Channel::kFftsSamples, HalfBusy(7010 * kMs, 0));
  rig.Send(driver::Channel::kFftsSamples, HalfBusy(7020 * kMs, 0));
  rig.Finish();
  EXPECT_EQ(rig.out.samples.at(0).host_ns, 1010 * kMs);
  EXPECT_EQ(rig.out.samples.at(1).host_ns, 1020 * kMs);
}

TEST(Samples, NumberVectorCoresFrom25AndEndAtAZeroByte) {
  Rig rig({}, SamplingDevice());
  const std::array samples{HalfBusy(kMs, 24), HalfBusy(kMs, 25), HalfBusy(kMs, 64),
                           wire::CoreSample{}, HalfBusy(kMs, 1)};
  rig.analysis.OnChannel(0, driver::Channel::kFftsSamples, BytesOf(samples));
  rig.Finish();
  std::vector<std::pair<CoreSide, uint32_t>> cores;
  for (const CoreSample& sample : rig.out.samples) cores.emplace_back(sample.side, sample.core);
  EXPECT_THAT(cores, ElementsAre(FieldsAre(CoreSide::kCube, 24), FieldsAre(CoreSide::kVector, 0),
                                 FieldsAre(CoreSide::kVector, 39)));
}

TEST(AicpuStrings, AreSplitRecordByRecordAtTheDelimiterOfEitherRelease) {
  Rig rig;
  for (const std::string_view list : {"###drv_hashdata###a,b", "c,fe80::1", "e:f", "g,h:i"}) {
    std::array<char, 256> record{};
    list.copy(&record[24], 232);
    rig.Send(driver::Channel::kAicpu, record);
  }
  rig.analysis.Flush();
  for (const std::string_view name : {"a", "b", "c", "fe80::1", "e", "f", "g,h"}) {
    rig.Api(kLevelNode, reporter::kNodeLaunch, 3, 4, StringId(name));
    EXPECT_EQ(rig.out.calls.back().item_name, name);
  }
}

TEST(Memory, RemembersWhoHeldThePeak) {
  Rig rig;
  uint64_t time = 0;
  const auto change = [&](std::string_view op, uint64_t address, int64_t bytes) {
    rig.Additional(time += 10, reporter::OperatorMemory{address, bytes, rig.Id(op)});
  };
  change("before", 9, -50);
  change("a", 1, 100);
  change("b", 2, 300);
  change("a", 1, -100);
  change("c", 3, 200);  // The peak: b and c.
  change("b", 2, -300);
  change("c", 4, 250);
  rig.Finish();
  ASSERT_EQ(rig.out.peaks.size(), 1);
  EXPECT_THAT(rig.out.peaks[0],
              FieldsAre(0, 50, 500, ElementsAre(FieldsAre("b", 300), FieldsAre("c", 200))));
  ASSERT_EQ(rig.out.allocations.size(), 5);
  EXPECT_FALSE(rig.out.allocations[0].allocated);
  EXPECT_EQ(rig.out.allocations[1].released.value().host_ns, 40);
  EXPECT_FALSE(rig.out.allocations[4].released);
}

TEST(Fusion, IsGivenOnceWithItsModel) {
  Rig rig;
  rig.persistent = true;
  for (int start = 0; start < 2; ++start) {
    rig.ModelEvent(reporter::kModelLoad, 1000, 4);
    rig.Additional(
        1100, reporter::FusionInfo{rig.Id("ab"), 2, 1, 2, 3, 4, 10, {rig.Id("a"), rig.Id("b")}});
    rig.ModelEvent(reporter::kModelLoad, 1200, 4);
  }
  EXPECT_THAT(rig.out.fusions,
              ElementsAre(FieldsAre(4, "ab", ElementsAre("a", "b"), 1, 2, 3, 4, 10)));
}

}  // namespace
}  // namespace aclprof::test
