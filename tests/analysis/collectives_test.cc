// Collectives: which tasks are theirs, and where their time went.
#include "analysis/communication.h"
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

constexpr uint64_t kGroup = 11'022'204'950'826'225'271U;

struct Piece {
  std::string_view type;
  uint16_t plane;  // Plane 0 is the main stream.
  uint64_t start;
  uint64_t end;
  uint64_t bytes = 0;
  bool rdma = false;
};

// Reports a collective task by task, with plane p on stream 10 + p.
void LaunchCollective(Rig& rig, uint64_t time, uint16_t first_id, const std::vector<Piece>& pieces,
                      std::string_view name = "hcom_allReduce_") {
  const uint64_t begin = time;
  for (const Piece& piece : pieces) {
    time += 10;
    rig.stream = 10 + piece.plane;
    rig.Track(time + 1, first_id++, reporter::kTrackMemcpy);
    rig.Api(kLevelHccl, piece.plane == 0 ? reporter::kHcclMainStream : reporter::kHcclOtherStream,
            time, time + 5, rig.Id(piece.type));
    rig.Additional(time + 5, reporter::HcclTaskInfo{.name = rig.Id(piece.type),
                                                    .group = kGroup,
                                                    .local_rank = rig.device,
                                                    .remote_rank = piece.plane + 1U,
                                                    .ranks = 4,
                                                    .plane = piece.plane,
                                                    .context = kNoContext,
                                                    .bytes = piece.bytes,
                                                    .link = piece.rdma ? 3U : 1U,
                                                    .transport = piece.rdma,
                                                    .rdma_kind = piece.rdma ? 1 : kUnset});
    rig.Progress();
  }
  rig.Api(kLevelNode, reporter::kNodeLaunch, begin, time + 10, rig.Id(name));
  rig.Compact(time + 10, reporter::NodeInfo{rig.Id(name), Kind::kHccl, rig.Id(name)});
  rig.Compact(time + 10, reporter::HcclOpInfo{2, 4, 0x21, 1024, kGroup});
}

void RunPieces(Rig& rig, uint16_t first_id, const std::vector<Piece>& pieces, uint64_t offset = 0) {
  for (const Piece& piece : pieces) {
    rig.stream = 10 + piece.plane;
    rig.Run(first_id++, offset + piece.start, offset + piece.end);
  }
}

const std::vector<Piece> kAllReduce = {{"Notify_Wait", 1, 1900, 2100},
                                       {"Notify_Wait", 0, 2000, 2300},
                                       {"Memcpy", 1, 2100, 2200, 1000},
                                       {"Reduce_Inline", 0, 2300, 2700, 8000},
                                       {"Notify_Wait", 0, 2750, 2800}};

TEST(Collectives, SpanTheirMainStreamAndAreNumberedInTheirGroup) {
  Rig rig(kOrdered);
  LaunchCollective(rig, 1000, 0, kAllReduce);
  LaunchCollective(rig, 1200, 5, kAllReduce);
  RunPieces(rig, 0, kAllReduce);
  RunPieces(rig, 5, kAllReduce, 1000);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_EQ(rig.out.collectives.size(), 2);
  const Collective& c = rig.out.collectives[1];
  EXPECT_EQ(c.DisplayName(), "hcom_allReduce__271_1_1");
  EXPECT_THAT(
      std::tuple(c.start_ns, c.end_ns, c.algorithm, c.count, c.retry, c.ranks, c.tasks.size()),
      FieldsAre(3000, 3800, "MESH-RING", 1024, true, 4, 5));
  EXPECT_EQ(rig.out.tasks.at(0).name(), "Notify_Wait");

  const CommunicationBreakdown b = BreakDown(c);
  EXPECT_THAT(std::tuple(b.transit_ns, b.wait_ns, b.synchronization_ns, b.idle_ns(), b.blocked_ns),
              FieldsAre(400, 350, 300, 50, 350));
  EXPECT_EQ(b.bandwidth[b.kHccs].gigabytes_per_second(), 18);
  EXPECT_EQ(b.matrix.at({0, 2}).bytes, 1000);
}

TEST(Collectives, StayWholeInALongBacklogAtTheEnd) {
  constexpr uint64_t kCount = 400;
  Rig rig(kOrdered);
  for (uint64_t i = 0; i < kCount; ++i) LaunchCollective(rig, 1000 + 200 * i, 5 * i, kAllReduce);
  for (uint64_t i = 0; i < kCount; ++i) RunPieces(rig, 5 * i, kAllReduce, kMs + 1000 * i);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_EQ(rig.out.collectives.size(), kCount);
  for (uint64_t i = 0; i < kCount; ++i) {
    const Collective& c = rig.out.collectives[i];
    ASSERT_THAT(std::tuple(c.start_ns, c.tasks.size()), FieldsAre(kMs + 1000 * i + 2000, 5));
  }
}

TEST(Collectives, HaveTheSameIndexOnEveryRankOfOneProcess) {
  Rig rig(kOrdered);
  DeviceInfo second = MakeDevice();
  second.id = 1;
  rig.analysis.OnDevice(second);
  for (const uint16_t device : {0, 1}) {
    rig.device = device;
    rig.thread = 7 + device;
    LaunchCollective(rig, 1000, 0, kAllReduce);
    RunPieces(rig, 0, kAllReduce);
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_EQ(rig.out.collectives.size(), 2);
  EXPECT_NE(rig.out.collectives[0].device, rig.out.collectives[1].device);
  for (const Collective& c : rig.out.collectives)
    EXPECT_EQ(c.DisplayName(), "hcom_allReduce__271_0_1");
}

TEST(Collectives, RunOnceThoughTheirLastSubtaskIsLoggedLate) {
  for (const uint64_t pause_ms : {0, 100}) {
    Rig rig;
    rig.Track(2060, 1, reporter::kTrackFftsPlus);
    rig.Api(kLevelHccl, reporter::kHcclMainStream, 2055, 2065);
    rig.LaunchRange(2050, "hcom_allReduce_");
    rig.Launch(2150, 2, "next");
    rig.Log(Function::kTaskStart, 1, 2000);
    rig.RunSubtask(1, 0, 2000, 2010);
    rig.Log(Function::kSubtaskStart, 1, 2010, 1);
    rig.Log(Function::kTaskEnd, 1, 2200);
    rig.Idle(pause_ms);
    rig.Log(Function::kSubtaskEnd, 1, 2200, 1);
    rig.Run(2, 2300, 2400);
    EXPECT_THAT(rig.Finish(), IsEmpty());
    EXPECT_EQ(rig.out.tasks.size(), 3);
    EXPECT_EQ(rig.out.collectives.size(), 1) << pause_ms;
  }
}

TEST(Collectives, InAGraphKeepTheirRunsApartThoughOneLosesATask) {
  Rig rig(kOrdered);
  rig.persistent = true;
  rig.ModelEvent(reporter::kModelLoad, 900, 6);
  LaunchCollective(rig, 1000, 0, kAllReduce);
  rig.ModelEvent(reporter::kModelLoad, 1500, 6);
  for (uint64_t run = 0; run < 3; ++run) {
    for (uint16_t i = 0; i < 5; ++i) {
      if (run != 1 || i != 3) RunPieces(rig, i, {kAllReduce[i]}, run * 10'000);
    }
  }
  rig.Finish();
  ASSERT_EQ(rig.out.collectives.size(), 3);
  for (uint32_t run = 0; run < 3; ++run) {
    const Collective& c = rig.out.collectives[run];
    EXPECT_THAT(std::tuple(c.execution, c.model, c.start_ns, c.end_ns - c.start_ns, c.tasks.size()),
                FieldsAre(run + 1, 6, run * 10'000 + 2000, 800, run == 1 ? 4 : 5));
  }
}

// HCCL's part of a graph before STOP, which has no ranges. Plane p is on stream 10 + p.
void DescribeWithoutRanges(Rig& rig, uint64_t time, const std::vector<Piece>& pieces) {
  constexpr uint32_t kRanksInPlaneId = 4 << 16;
  uint16_t id = 0;
  for (const Piece& piece : pieces) {
    rig.stream = 10 + piece.plane;
    rig.Track(time += 10, id++, reporter::kTrackMemcpy);
    rig.Additional(time + 5, reporter::HcclTaskInfo{.name = rig.Id(piece.type),
                                                    .group = kGroup,
                                                    .plane = kRanksInPlaneId | piece.plane << 28,
                                                    .context = kNoContext});
  }
  const uint64_t name = rig.Id("hcom_allReduce_");
  rig.Compact(time + 10, reporter::NodeInfo{name, Kind::kHccl, name});
  rig.Compact(time + 10, reporter::HcclOpInfo{2, 4, 0x21, 1024, kGroup});
}

TEST(Collectives, InACapturedGraphNeedNoRangesEvenIfTheirThreadNeverPauses) {
  for (const bool pauses : {true, false}) {
    Rig rig;
    rig.persistent = true;
    DescribeWithoutRanges(rig, 1000, kAllReduce);
    rig.Compact(1100, reporter::CapturedStream{0, 10, 1, 6, 0});
    RunPieces(rig, 0, kAllReduce);
    rig.stream = 20;
    for (uint16_t i = 0; i < 200; ++i) {
      if (!pauses) rig.Launch(kMs + 100 * i, i, "of the next graph");
      rig.Progress(10 * kMs);
    }
    ASSERT_EQ(rig.out.collectives.size(), 1) << pauses;
    const Collective& c = rig.out.collectives[0];
    EXPECT_THAT(std::tuple(c.DisplayName(), c.model, c.start_ns, c.end_ns, c.count, c.tasks.size()),
                FieldsAre("hcom_allReduce__271_0_1", 6, 2000, 2800, 1024, 5));
    EXPECT_EQ(c.tasks[3].type, "Reduce_Inline");
  }
}

TEST(Collectives, KeepOrCountASubtaskThatIsLoggedAfterItsTask) {
  for (const uint64_t pause_ms : {0, 100, 1000}) {
    Rig rig;
    rig.Track(1010, 1, reporter::kTrackFftsPlus);
    rig.Api(kLevelHccl, reporter::kHcclMainStream, 1005, 1015);
    rig.LaunchRange(1000, "hcom_allReduce_");
    rig.Launch(1100, 2, "next");
    rig.Log(Function::kTaskStart, 1, 2000);
    rig.RunSubtask(1, 0, 2000, 2100);
    rig.Log(Function::kSubtaskStart, 1, 2100, 1);
    rig.Log(Function::kTaskEnd, 1, 2200);
    rig.Progress();
    rig.Idle(pause_ms);
    rig.Log(Function::kSubtaskEnd, 1, 2200, 1);
    rig.Idle(600);
    const bool too_late = pause_ms == 1000;
    ASSERT_EQ(rig.out.collectives.size(), 1);
    EXPECT_EQ(rig.out.collectives[0].tasks.size(), too_late ? 1 : 2) << pause_ms;
    EXPECT_EQ(rig.analysis.losses()[Loss::kTasksWithoutCollective], too_late ? 1 : 0);
  }
}

TEST(Collectives, CountTheTasksOfOneWhoseMainStreamWasLost) {
  Rig rig(kOrdered);
  LaunchCollective(rig, 1000, 0, kAllReduce);
  for (const uint16_t i : {0, 2}) RunPieces(rig, i, {kAllReduce[i]});
  EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_never_seen", 3}, {"tasks_without_collective", 2}}));
  EXPECT_THAT(rig.out.collectives, IsEmpty());
}

TEST(Collectives, WithoutALaunchHoldUpNoKernel) {
  Rig rig;
  rig.Track(1010, 1, reporter::kTrackFftsPlus);
  rig.Api(kLevelHccl, reporter::kHcclMainStream, 1005, 1015);
  rig.Launch(1100, 2, "next");
  rig.Run(1, 2000, 2100);
  rig.Run(2, 2200, 2300);
  rig.Progress();
  EXPECT_THAT(rig.out.Names(), ElementsAre("?", "next"));
}

TEST(Collectives, OutlastALongWaitForAnotherRank) {
  Rig rig(kOrdered);
  LaunchCollective(rig, 1000, 0, {{"Notify_Record", 0}, {"Notify_Wait", 0}});
  rig.Run(0, 2000, 2100);
  rig.Log(Function::kTaskStart, 1, 2200);
  rig.Idle(20'000);
  rig.Log(Function::kTaskEnd, 1, 20'000 * kMs);
  rig.Idle(1000);
  ASSERT_EQ(rig.out.collectives.size(), 1);
  EXPECT_EQ(rig.out.collectives[0].tasks.size(), 2);
}

TEST(Collectives, TimeAnRdmaRunUpToItsHandshake) {
  const std::vector<Piece> pieces = {{"RDMASend", 0, 2000, 2010, 400'000, true},
                                     {"RDMASend", 0, 2010, 2020, 200'000, true},
                                     {"RDMASend", 0, 2020, 2030},
                                     {"Notify_Wait", 0, 2030, 3000},
                                     {"RDMASend", 0, 3000, 3010},
                                     {"Notify_Wait", 0, 3010, 4000}};
  for (const bool one_way : {false, true}) {
    Rig rig(kOrdered);
    LaunchCollective(rig, 1000, 0, pieces, one_way ? "hcom_receive_" : "hcom_allGather_");
    rig.Mark(1500, reporter::kTagStepStart, 1);
    RunPieces(rig, 0, pieces);
    rig.Mark(5000, reporter::kTagStepEnd, 1);
    rig.Finish();
    const CommunicationBreakdown b = BreakDown(rig.out.collectives.at(0));
    EXPECT_EQ(b.transit_ns, one_way ? 1000 : 2000);
    EXPECT_EQ(b.wait_ns, one_way ? 990 : 0);
    EXPECT_EQ(b.bandwidth[b.kRdma].large_ratio(), 1);
    EXPECT_EQ(rig.out.collectives[0].tasks[1].gigabytes_per_second, one_way ? 600 : 300);
    EXPECT_EQ(rig.out.steps.at(0).time.bubble_ns, one_way ? 2000 : 0);
  }
}

TEST(Collectives, NameTheRankThatTheOthersWaitForOnAnyPlane) {
  for (const uint64_t delay : {0, 5000}) {
    Rig rig(kOrdered);
    for (rig.device = 0; rig.device < 4; ++rig.device) {
      DeviceInfo info = MakeDevice();
      info.id = rig.device;
      rig.analysis.OnDevice(info);
      rig.thread = 100 + rig.device;
      const uint64_t arrives = 2000 + (rig.device == 2 ? delay : 10 * rig.device);
      const std::vector<Piece> pieces = {{"Notify_Record", 0, arrives, arrives + 1},
                                         {"Notify_Wait", 1, arrives, 2100 + delay},
                                         {"Memcpy", 0, 2100 + delay, 4000 + delay, 64}};
      LaunchCollective(rig, 1000, 0, pieces);
      RunPieces(rig, 0, pieces);
    }
    rig.Finish();
    RankWaits waits;
    for (const Collective& collective : rig.out.collectives) waits.Add(collective);
    const RankWaits::Group group = waits.Groups().at(0);
    EXPECT_EQ(group.ranks.at(0).blocked_ns, 100 + delay);
    EXPECT_EQ(group.slow_rank, delay != 0 ? std::optional<uint32_t>(2) : std::nullopt);
  }
}

// Ranks 0, 1 and 3 exchange data among themselves while they wait for rank 2.
TEST(Collectives, NameTheSlowRankAlsoIfTransfersHideTheWait) {
  for (const std::string_view type : {"hcom_allReduce_", "hcom_broadcast_"}) {
    RankWaits waits;
    for (uint32_t rank = 0; rank < 4; ++rank) {
      Collective op{.type = type, .rank = rank, .start_ns = rank == 2 ? 200 : 0, .end_ns = 400};
      op.tasks = {{.type = "Memcpy", .start_ns = op.start_ns, .end_ns = 400, .transport = 0}};
      waits.Add(op);
    }
    // The root of a broadcast has less to do, and is not slow for that.
    EXPECT_EQ(waits.Groups().at(0).slow_rank,
              type == "hcom_allReduce_" ? std::optional<uint32_t>(2) : std::nullopt);
  }
}

TEST(Collectives, OnTheAiCpuKeepToTheirGroupAndCountTasksWhoseKernelWasLost) {
  Rig rig(kOrdered);
  // Kernels 0 to 3 take turns in two groups. Each makes a task, and 1's begins before 0's.
  for (uint16_t i = 0; i < 4; ++i) {
    const uint64_t group = kGroup + i % 2;
    const uint64_t start = 2000 + 1000 * (i / 2);
    rig.stream = 2 + i % 2;
    if (i != 2) {
      rig.Launch(1000 + 100 * i, i, "MatmulAicpu", Kind::kAiCpu);
      rig.Run(i, start, start + 500);
    }
    rig.stream = 30 + i % 2;
    rig.Run(i, start + 100 - i, start + 200);
    wire::AicpuCollectiveTasks made{};
    // The device has yet to send the text of this name.
    made.tasks[0] = {
        .name = StringId("Notify_Wait"), .group = group, .task = i, .stream = rig.stream};
    rig.analysis.OnChannel(0, driver::Channel::kAicpu, rig.Encode(0, made, 256));
    rig.analysis.OnChannel(
        0, driver::Channel::kAicpu,
        rig.Encode(
            0, wire::AicpuCollective{{0, 3, 1, 32, group}, 8, static_cast<uint16_t>(2 + i % 2), i},
            256));
  }
  EXPECT_EQ(rig.Finish(), (LossMap{{"tasks_without_collective", 1}}));
  std::map<uint32_t, uint64_t> groups;
  for (const Collective& collective : rig.out.collectives) {
    ASSERT_EQ(collective.tasks.size(), 1);
    EXPECT_EQ(collective.tasks[0].type, "Notify_Wait");
    groups[collective.tasks[0].id] = collective.group - kGroup;
  }
  EXPECT_EQ(groups, (std::map<uint32_t, uint64_t>{{0, 0}, {1, 1}, {3, 1}}));
}

TEST(Collectives, ExpandedOnTheAiCpuTakeTheTasksThatTheDeviceReports) {
  Rig rig(kOrdered);
  const auto send = [&](const auto& payload) {
    rig.analysis.OnChannel(0, driver::Channel::kAicpu, rig.Encode(0, payload, 256));
  };
  rig.Launch(1000, 4, "AllgatherMatmulAicpu", Kind::kAiCpu);
  rig.Run(4, 2000, 5000);
  rig.stream = 30;
  rig.Run(1, 2500, 3000);
  rig.Run(2, 3000, 4000);
  rig.Idle(50);
  wire::AicpuCollectiveTasks made{};
  made.tasks[0] = {.name = rig.Id("Notify_Wait"), .group = kGroup, .task = 1, .stream = 30};
  made.tasks[1] = {.name = rig.Id("Memcpy"), .group = kGroup, .bytes = 64, .task = 2, .stream = 30};
  send(made);
  send(wire::AicpuCollective{{0, 3, 1, 32, kGroup}, 8, 2, 4});
  send(wire::AicpuCollectiveEdge{2, 4, 30, 1, 0});
  send(wire::AicpuCollectiveEdge{2, 4, 30, 2, 1});
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_EQ(rig.out.collectives.size(), 1);
  const Collective& c = rig.out.collectives[0];
  EXPECT_THAT(std::tuple(c.fused, c.start_ns, c.end_ns, c.count, c.tasks.size()),
              FieldsAre(true, 2500, 4000, 32, 2));
  for (const OverlapInterval& interval : rig.out.overlaps) {
    EXPECT_NE(interval.lane, OverlapInterval::Lane::kComputing);
  }
}

}  // namespace
}  // namespace aclprof::test
