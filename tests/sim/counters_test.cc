// Counters per task and sampled, the L2 cache, frequency changes and the AI CPU's reports.
#include "probe.h"

namespace aclprof::test {
namespace {

using Counters = Probe;

constexpr char kMixed[] = R"(name: "fa" tbe { core: MIX_AIC blocks: 3 duration_us: 2500
    cube { cycles: 1000003 overflow: true events { key: 0x49 value: 77777 }
           events { key: 9 value: 5 } }
    vector { cycles: 2000003 events { key: 8 value: 999 } } l2_events { key: 0xfb value: 41 } })";

// Events 9 and 0x49 on the cube cores, and 8 on the vector cores.
std::vector<uint32_t> FftsWords(uint32_t type, uint32_t period_ms) {
  return {3, type, period_ms, ~0U, 2, 0x49'0009, 0, 0, 0, type, period_ms, ~0U, 1, 8, 0, 0, 0, 0};
}

TEST_F(Counters, AMixedKernelHasAContextRecordAndBlocksOfTheOtherKind) {
  Begin(kTaskTime | 0x4);
  ASSERT_EQ(StartChannel(53, FftsWords(9, 0)), 0);
  Run(kMixed);
  const auto tasks = ReadTasks();
  ASSERT_EQ(tasks.size(), 2);
  EXPECT_EQ(tasks[0].context, 0);
  const auto records = Read(53, 128);
  ASSERT_EQ(records.size(), 1 + 6);
  const Raw& context = records[0];
  EXPECT_EQ(context.U16(0) & 63, 40);
  EXPECT_EQ(context.U16(16), 6 | 1 << 10);
  EXPECT_EQ(context.U16(20) >> 13, 4);
  EXPECT_EQ(context.U64(32), 1'000'003);
  EXPECT_THAT((context.At<std::array<uint64_t, 3>>(48)), ElementsAre(5, 77'777, 0));
  EXPECT_EQ(context.At<int64_t>(120), tasks[0].end);
  uint64_t cycles = 0, events = 0;
  for (size_t i = 1; i < records.size(); ++i) {
    EXPECT_EQ(records[i].U16(0) & 63, 41);
    EXPECT_EQ(records[i].U16(20) & 1, 1);
    EXPECT_EQ(DecodeIds(records[i]), std::pair(tasks[0].stream, tasks[0].task));
    cycles += records[i].U64(32);
    events += records[i].U64(48);
  }
  EXPECT_EQ(cycles, 2'000'003);
  EXPECT_EQ(events, 999);
}

TEST_F(Counters, ProfilingByBlockAddsARecordForEveryBlock) {
  Begin(kTaskTime | 0x4);
  ASSERT_EQ(StartChannel(53, FftsWords(13, 0)), 0);
  Run(kMixed);
  EXPECT_EQ(Read(53, 128).size(), 1 + 3 + 6);
  Run(R"(name: "k" tbe { blocks: 48 duration_us: 100 })");
  EXPECT_EQ(Read(53, 128).size(), 1 + 48);
}

TEST_F(Counters, NeedTheirSwitchAndAreEstimatedIfNotGiven) {
  const std::string kernel = R"(name: "k" tbe { blocks: 48 duration_us: 100 })";
  Begin();
  ASSERT_EQ(StartChannel(53, FftsWords(9, 0)), 0);
  Run(kernel);
  EXPECT_THAT(Read(53, 128), IsEmpty());
  Command(reporter::CommandType::kStart, 0x4);
  Run(kernel);
  const Raw record = Read(53, 128).at(0);
  EXPECT_NEAR(record.U64(32) / 1800.0 / 48 * 2, 95, 0.01);  // The vendor's total time.
  EXPECT_GT(record.U64(56), 0);
  EXPECT_LT(record.U64(56), record.U64(32));
}

TEST_F(Counters, TheFaultLosesThoseOfTheThirdKernel) {
  Set("ACLSIM_FAULTS", "lost_counters");
  Set("ACLSIM_CHIP", "310P");
  Begin(kTaskTime | 0x4);
  ASSERT_EQ(StartChannel(43, {0, 0, 0, 0, 1, 0x49, 0, 0, 0, 0, 0, 0, 0, 0}), 0);
  Run(kMixed, 4);
  std::vector<int> tasks;
  for (const Raw& record : Read(43, 128)) {
    tasks.push_back(record.U16(6));
    EXPECT_EQ(record.U64(16), 1'000'003);
    EXPECT_EQ(record.U64(32), 77'777);
  }
  EXPECT_THAT(tasks, ElementsAre(0, 1, 3));
}

class Sampling : public Probe, public ::testing::WithParamInterface<const char*> {};

TEST_P(Sampling, AddsUpToWhatTheModelGives) {
  Set("ACLSIM_PACE", GetParam());
  Begin(0x4);
  ASSERT_EQ(StartChannel(54, FftsWords(10, 1)), 0);
  Run(kMixed, 3);
  unsigned unread = 0;
  ASSERT_EQ(halProfDataFlush(0, 54, &unread), 0);
  std::map<int, uint64_t> cycles;
  uint64_t cube_events = 0, vector_events = 0;
  int busy_samples = 0;
  for (const Raw& sample : Read(54, 96)) {
    const int core = sample.At<uint8_t>(89);
    cycles[core] += sample.U64(72);
    (core < 24 ? cube_events : vector_events) += sample.U64(core < 24 ? 16 : 8);
    busy_samples += core == 0 && sample.U64(72) != 0;
  }
  EXPECT_EQ(cycles.size(), 72);
  EXPECT_EQ(cycles[0] + cycles[1] + cycles[2], 3 * 1'000'003);
  EXPECT_EQ(cycles[3], 0);
  EXPECT_FALSE(cycles.contains(24));
  EXPECT_GT(cycles[25], 0);
  EXPECT_EQ(cube_events, 3 * 77'777);
  EXPECT_EQ(vector_events, 3 * 999);
  EXPECT_GE(busy_samples, 8);  // 7.5 ms of kernels.
}

INSTANTIATE_TEST_SUITE_P(, Sampling, ::testing::Values("0", "1"));

TEST_F(Counters, TheL2CacheHasARecordForEachKernel) {
  Begin(kTaskTime | 0x10);
  ASSERT_EQ(StartChannel(47, {2, 0xf6, 0xfb}), 0);
  Run(kMixed, 2);
  const Raw record = Read(47, 72).at(1);
  EXPECT_EQ(record.U16(4), 1);
  EXPECT_EQ(record.U64(16), 41);
}

TEST_F(Counters, TheSocPmuCanReplaceTheL2Channel) {
  Set("ACLSIM_L2_CHANNEL", "134");
  Begin(kTaskTime | 0x10);
  EXPECT_EQ(StartChannel(47, {1, 0xfb}), 0xFFFE);
  ASSERT_EQ(StartChannel(134, {28 << 16, 1 | 20 << 16, 1, 0xfb, 0, 0, 0}), 0);
  Run(kMixed);
  const Raw record = Read(134, 80).at(0);
  EXPECT_EQ(record.U16(14), 1);
  EXPECT_EQ(record.U64(16), 41);
}

TEST_F(Counters, ThrottlingIsAnnouncedAndStretchesKernels) {
  Begin();
  ASSERT_EQ(StartChannel(132, {100, 1}), 0);
  ASSERT_ACL(aclsimSetCoreFrequency(900));
  Run(R"(name: "k" tbe { duration_us: 10 })");
  const auto changes = Read(132, 888);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].U32(16), 1800);
  EXPECT_EQ(changes[1].U32(16), 900);
  EXPECT_EQ(ReadTasks().at(0).ticks(), 20 * kTicksPerUs);
}

TEST_F(Counters, TheAicpuHoldsItsReportsUntilItsChannelStarts) {
  Begin(kTaskTime | 0x8);
  Run(R"(name: "u" aicpu { duration_us: 100 })");
  ASSERT_EQ(StartChannel(143, {}), 0);
  const Raw record = Read(143, 256).at(0);
  EXPECT_EQ(record.U16(2), 6000);
  EXPECT_EQ(record.At<int64_t>(80), ReadTasks().at(0).end);
  EXPECT_EQ(record.U32(136), 100);
}

TEST_F(Counters, TheAicpuReportsNothingWithoutItsEventGroup) {
  ASSERT_ACL(aclrtSetDevice(0));
  reporter::Command start{
      .switches = 0x8, .device_count = 1, .type = reporter::CommandType::kStart};
  ASSERT_EQ(profSetProfCommand(&start, sizeof start), 0);
  Run(R"(name: "u" aicpu { duration_us: 100 })");
  ASSERT_EQ(StartChannel(143, {}), 0);
  EXPECT_THAT(Read(143, 256), IsEmpty());
}

}  // namespace
}  // namespace aclprof::test
