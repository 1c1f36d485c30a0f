// The 950. Its records are put together here from their published offsets, not from our structs.
#include "analysis/rig.h"

namespace aclprof::test {
namespace {

class Rig950 : public Rig {
 public:
  explicit Rig950(std::string_view group = "", const AnalysisOptions& options = kOrdered,
                  uint32_t sample_period_ms = 0)
      : Rig(options, Device(group, sample_period_ms)) {}

  static DeviceInfo Device(std::string_view group, uint32_t sample_period_ms) {
    DeviceInfo info = MakeDevice(ChipId{15}, group);
    info.sample_period_ms = sample_period_ms;
    return info;
  }

  struct Raw {
    explicit Raw(size_t size) : bytes(size) {}
    Raw& At(size_t offset, size_t size, uint64_t value) {
      std::memcpy(&bytes[offset], &value, size);
      return *this;
    }
    std::vector<uint8_t> bytes;
  };

  void Report(uint32_t type, uint64_t time, Raw record) {
    record.At(0, 2, 0x5A5A).At(2, 2, 5000).At(4, 4, type).At(8, 4, thread).At(12, 4, 24);
    analysis.OnReport(reporter::Call::kCompact, persistent, record.At(16, 8, time).bytes);
  }
  void Track802(uint64_t time, uint16_t on, uint32_t serial) {
    Report(802, time, Raw(64).At(26, 2, on).At(28, 4, serial));
  }
  void Track808(uint64_t time, uint16_t on, uint32_t serial) {
    Report(808, time, Raw(64).At(28, 4, on).At(32, 4, serial));
  }
  void Kernel(uint64_t time, uint16_t on, uint32_t serial, std::string_view name,
              Kind kind = Kind::kAiCore) {
    Track802(time + 10, on, serial);
    Track808(time + 10, on, serial);
    LaunchRange(time, name);
    Details(time, name, kind);
  }

  void Give(uint32_t channel, const Raw& record) {
    analysis.OnChannel(0, ChannelId{channel}, record.bytes);
  }
  static Raw Headed(size_t size, uint32_t bits, uint32_t serial) {
    return Raw(size).At(0, 2, bits).At(2, 2, 0x6BD3).At(4, 4, serial);
  }
  void Edge(uint32_t function, uint32_t serial, uint64_t ticks, uint32_t sqe_type = 0) {
    Give(50, Headed(32, function | sqe_type << 10, serial).At(8, 8, ticks));
  }
  void Ran(uint32_t serial, uint64_t start, uint64_t end, uint32_t sqe_type = 0) {
    Edge(0, serial, start, sqe_type);
    Edge(1, serial, end, sqe_type);
  }
  // Counter i holds `unit` times i + 1.
  void Counted(uint32_t serial, uint8_t flags, bool vector, uint64_t start, uint64_t end,
               uint64_t cycles, uint64_t unit) {
    Raw record = Headed(128, 42, serial).At(8, 8, cycles).At(17, 1, flags).At(20, 1, vector);
    for (size_t i = 0; i < 10; ++i) record.At(32 + 8 * i, 8, unit * (i + 1));
    Give(53, record.At(112, 8, start).At(120, 8, end));
  }

  std::map<std::string, double> Metrics(const Task& task) const {
    const MetricEvaluator& metrics = out.device.task_metrics;
    std::vector<double> values(metrics.columns().size());
    metrics.Evaluate(task.counters.value(), task.duration_ns, values);
    std::map<std::string, double> named;
    for (size_t i = 0; i < values.size(); ++i) named[metrics.columns()[i].name] = values[i];
    return named;
  }
  std::vector<std::tuple<std::string, uint32_t, uint32_t>> Rows() const {
    std::vector<std::tuple<std::string, uint32_t, uint32_t>> rows;
    for (const Task& task : out.tasks) rows.emplace_back(task.name(), task.stream, task.id);
    return rows;
  }
};

TEST(Serials, TasksFindTheirStreamsAlsoWhereTheNumbersWrap) {
  Rig950 rig;
  rig.Kernel(100, 3000, 0xFFFFFFFE, "a");
  rig.Kernel(200, 5, 0xFFFFFFFF, "b");
  rig.Kernel(300, 3000, 0, "c");
  rig.Edge(0, 0xFFFFFFFF, 1000);
  rig.Ran(0xFFFFFFFE, 1100, 1200);
  rig.Ran(0, 1300, 1400, 1);
  rig.Edge(1, 0xFFFFFFFF, 1500);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_THAT(rig.Rows(), ElementsAre(FieldsAre("b", 5, 0xFFFFFFFF),
                                      FieldsAre("a", 3000, 0xFFFFFFFE), FieldsAre("c", 3000, 0)));
  EXPECT_EQ(rig.out.tasks[0].duration_ns, 500);
  EXPECT_EQ(rig.out.tasks[2].device_type, "AIV_SQE");
  EXPECT_EQ(rig.out.tasks[2].batch, 0);
}

TEST(Serials, ThoseWithEqualLowHalvesAreDifferentTasks) {
  Rig950 rig;
  rig.persistent = true;
  rig.ModelEvent(reporter::kModelLoad, 50, 1);
  rig.Kernel(100, 4, 0x10007, "first");
  rig.Kernel(200, 4, 0x20007, "second");
  rig.ModelEvent(reporter::kModelLoad, 300, 1);
  rig.persistent = false;
  rig.Kernel(400, 2, 0x30007, "lost");
  rig.Kernel(500, 2, 0x40007, "eager");
  for (const uint64_t at : {1000, 2000}) {
    rig.Ran(0x10007, at, at + 10);
    rig.Ran(0x20007, at + 20, at + 30);
  }
  rig.Ran(0x40007, 3000, 3010);
  EXPECT_THAT(rig.Finish(), ElementsAre(FieldsAre("tasks_never_seen", 1)));
  EXPECT_THAT(rig.out.Names(), ElementsAre("first", "second", "first", "second", "eager"));
}

TEST(Serials, RecordsWaitForALateHost) {
  Rig950 rig("PipeUtilization", {});
  rig.Counted(8, 1, false, 1000, 1100, 50, 1);
  rig.Ran(8, 1000, 1100);
  rig.Idle(200);
  rig.Kernel(100, 6, 8, "late");
  rig.Idle(20);
  ASSERT_THAT(rig.Rows(), ElementsAre(FieldsAre("late", 6, 8)));
  EXPECT_EQ(rig.out.tasks[0].counters.value().cube.cycles, 50);
  EXPECT_THAT(rig.Finish(), IsEmpty());
}

TEST(Serials, UnreportedTasksAreCountedAndHoldNothingUpForGood) {
  Rig950 rig("", {});
  rig.Kernel(100, 6, 1, "before");
  rig.Kernel(200, 6, 4, "after");
  rig.Ran(1, 900, 950);
  rig.Edge(0, 2, 1000);
  rig.Ran(3, 1010, 1020);
  rig.Edge(1, 2, 1030);
  rig.Ran(4, 1100, 1200);
  rig.Idle(600);
  EXPECT_THAT(rig.Rows(), testing::UnorderedElementsAre(
                              FieldsAre("before", 6, 1), FieldsAre("AI_CORE", 65535, 2),
                              FieldsAre("AI_CORE", 65535, 3), FieldsAre("after", 6, 4)));
  EXPECT_THAT(rig.Finish(), ElementsAre(FieldsAre("unnamed_tasks", 2)));
}

TEST(Serials, WorkFromBeforeTheCaptureIsNoLossUnlessItRepeats) {
  Rig950 rig;
  rig.Kernel(100, 6, 50, "first");
  rig.Edge(1, 47, 800);
  rig.Ran(48, 810, 820);
  rig.Ran(49, 830, 840);
  rig.Ran(50, 900, 950);
  rig.Ran(49, 1000, 1010);
  EXPECT_THAT(rig.Finish(), ElementsAre(FieldsAre("unnamed_tasks", 1)));
  EXPECT_THAT(rig.out.notes, testing::Contains(HasSubstr("busy when the capture started")));
}

TEST(Serials, AMixedKernelHasARecordAndATimeForEachSide) {
  Rig950 rig("PipeUtilization");
  rig.Kernel(100, 2, 1, "mixed", Kind::kMixAiv);
  rig.Edge(0, 1, 1000);
  for (const uint32_t function : {36, 37, 22, 23}) rig.Edge(function, 1, 2000);
  rig.Edge(1, 1, 21'000);
  rig.Counted(1, 2, false, 2000, 14'346, 1000, 10);
  rig.Give(53, Rig950::Headed(128, 41, 1));
  rig.Counted(1, 3, true, 1000, 20'000, 4000, 100);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  // The events are vec, mac, scalar, mte1, mte2, mte3, fetches, misses and fixpipe.
  auto values = rig.Metrics(rig.out.tasks.at(0));
  EXPECT_DOUBLE_EQ(values["aicore_time(us)"], 12.35);
  EXPECT_DOUBLE_EQ(values["aic_mac_ratio"], 0.02);
  EXPECT_DOUBLE_EQ(values["aic_fixpipe_time(us)"], 0.09 * 12.35);
  EXPECT_DOUBLE_EQ(values["aic_icache_miss_rate"], 8.0 / 7);
  EXPECT_DOUBLE_EQ(values["aiv_time(us)"], 19);
  EXPECT_DOUBLE_EQ(values["aiv_vec_ratio"], 0.025);
  EXPECT_DOUBLE_EQ(values["aiv_mte3_ratio"], 0.15);
}

TEST(Serials, MarksBlockCountsAndL2HaveTheirOwnLayouts) {
  using Raw = Rig950::Raw;
  Rig950 rig;
  const auto track = [](uint8_t type, uint64_t ticks) {
    return Raw(40).At(0, 1, 1).At(1, 1, type).At(2, 2, 40).At(8, 8, ticks);
  };
  rig.Kernel(100, 2, 0x50003, "kernel");
  rig.Give(44, track(10, 900).At(16, 8, 1).At(24, 8, 4).At(32, 2, 0).At(34, 2, 3000));
  rig.Give(44, track(15, 1000).At(16, 4, 0x50003).At(20, 4, 17));
  rig.Give(44, track(10, 1200).At(16, 8, 1).At(24, 8, 4).At(32, 2, 1).At(34, 2, 3000));
  Raw l2 = Raw(80).At(6, 2, 1).At(12, 4, 0x50003).At(16, 8, 100);
  for (size_t i = 1; i < 6; ++i) l2.At(16 + 8 * i, 8, i);
  rig.Give(134, l2);
  rig.Ran(0x50003, 1000, 1100);
  EXPECT_THAT(rig.Finish(), IsEmpty());
  EXPECT_EQ(rig.out.tasks.at(0).op->blocks, 17);
  EXPECT_THAT(rig.out.tasks[0].l2.value(), FieldsAre(100, 85, 9));
  const Iteration& iteration = rig.out.iterations.at(0);
  EXPECT_THAT(std::tuple(iteration.stream, iteration.model, iteration.start_ns, iteration.end_ns),
              FieldsAre(3000, 4, 900, 1200));
}

TEST(Serials, SamplesHaveTenCountersAndAreStampedInTicks) {
  Rig950 rig("PipeUtilization", kOrdered, 10);
  for (const uint8_t core : {35, 36}) {
    Rig950::Raw sample(112);
    for (size_t i = 0; i < 10; ++i) sample.At(8 + 8 * i, 8, i + 1);
    rig.Give(54, sample.At(0, 1, 1).At(88, 8, 100).At(96, 8, 7000).At(105, 1, core));
  }
  EXPECT_THAT(rig.Finish(), IsEmpty());
  ASSERT_EQ(rig.out.samples.size(), 2);
  const CoreSample &cube = rig.out.samples[0], &vector = rig.out.samples[1];
  EXPECT_THAT(std::tuple(cube.side, cube.core, cube.host_ns), FieldsAre(CoreSide::kCube, 35, 7000));
  EXPECT_THAT(std::tuple(vector.side, vector.core), FieldsAre(CoreSide::kVector, 0));
  EXPECT_THAT(cube.counters.events, ElementsAre(2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(vector.counters.events, ElementsAre(1, 3, 5, 6, 7, 8, 0, 0));
}

}  // namespace
}  // namespace aclprof::test
