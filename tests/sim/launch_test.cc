// Eager launches, ids, switches and captured graphs.
#include <set>
#include <thread>

#include "probe.h"

namespace aclprof::test {
namespace {

using reporter::CommandType;
using Eager = Probe;

constexpr char kMatMul[] = R"(name: "fc" tbe { type: "MatMul" blocks: 24 duration_us: 12.34
    input { shape: [32, 1024] } input { shape: [1024, 10] type: BF16 format: FRACTAL_NZ }
    input {} input {} input {} output { shape: [32, 10] type: FLOAT } })";

TEST_F(Eager, ReportsAKernelAndRunsItAfterItsLaunch) {
  Set("ACLSIM_COUNTER_ORIGIN", "0");
  Begin();
  Run(kMatMul);
  ASSERT_EQ(Launches().size(), 1);
  const HostRecord launch = Launches()[0];
  EXPECT_EQ(launch.flag, 1);
  EXPECT_EQ(launch.U32(8), gettid());
  EXPECT_EQ((type_names_[{5000, Tracks().at(0).U64(32)}]), "KERNEL_AICORE");

  const Raw node = Host(Call::kCompact, 10000, 0).at(0);
  EXPECT_EQ(node.U64(16), launch.U64(24));
  EXPECT_EQ(node.U64(24 + 12), 0x626628205D1C5684);  // "MatMul"
  EXPECT_EQ(node.U32(24 + 20), 24);

  const auto tensors = Host(Call::kAdditional, 10000, 1);
  ASSERT_EQ(tensors.size(), 2);
  constexpr size_t kFirst = 24 + 12, kSecond = kFirst + 44;
  EXPECT_EQ(tensors[0].U32(24 + 8), 5);
  EXPECT_THAT((tensors[0].At<std::array<uint32_t, 6>>(kSecond)),
              ElementsAre(0, 29, 27, 1024, 10, 0));
  EXPECT_THAT((tensors[1].At<std::array<uint32_t, 5>>(kFirst)), ElementsAre(1, 2, 0, 32, 10));

  const auto tasks = ReadTasks();
  ASSERT_EQ(tasks.size(), 1);
  EXPECT_EQ(tasks[0].name, "fc");
  EXPECT_EQ(tasks[0].ticks(), 617);
  EXPECT_GT(tasks[0].start * 20, launch.U64(24));
  EXPECT_LE(tasks[0].end * 20, MsprofSysCycleTime());
}

TEST_F(Eager, StopClearsOnlyTheSwitchesItNames) {
  Begin();
  Command(CommandType::kStop, 0x2);
  Run(kMatMul);
  EXPECT_EQ(Launches().size(), 1);
  EXPECT_THAT(Host(Call::kCompact, 10000, 0), IsEmpty());
  Command(CommandType::kStop, kTaskTime);
  records_.clear();
  Run(kMatMul);
  EXPECT_THAT(records_, IsEmpty());
}

TEST_F(Eager, AStartBeforeTheRuntimeBootsTakesEffect) {
  Command(CommandType::kStart, kTaskTime);
  ASSERT_ACL(aclrtSetDevice(0));
  Run(kMatMul);
  EXPECT_EQ(Tracks().size(), 1);
}

TEST_F(Eager, RangesNestAndCopiesAreRecorded) {
  Begin(kTaskTime | 0x101);
  Run(kMatMul);
  const Raw acl = Host(Call::kApi, 20000, 0x10001).at(0), launch = Launches().at(0);
  const Raw runtime = Host(Call::kApi, 5000, 1001).at(0);
  EXPECT_EQ((type_names_[{20000, 0x10001}]), "aclsimLaunchKernel");
  const std::vector<uint64_t> times = {acl.U64(16),         launch.U64(16),  runtime.U64(16),
                                       Tracks()[0].U64(16), runtime.U64(24), launch.U64(24),
                                       acl.U64(24)};
  EXPECT_EQ(std::adjacent_find(times.begin(), times.end(), std::greater_equal()), times.end());

  char to[8] = {};
  ASSERT_ACL(aclrtMemcpy(to, sizeof to, "hello", 6, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT_STREQ(to, "hello");
  const Raw copy = Host(Call::kCompact, 5000, 801).at(0);
  EXPECT_THAT((std::vector<uint64_t>{copy.U64(24), copy.U64(32), copy.U16(40)}),
              ElementsAre(6, 8, 2));
}

TEST_F(Eager, OutputsAreHeldUntilTheNextOperator) {
  Begin(0x1000);
  Run(kMatMul, 2);
  ASSERT_ACL(aclrtResetDevice(0));
  std::vector<std::pair<int64_t, uint64_t>> changes;
  for (const Raw& record : Host(Call::kAdditional, 10000, 6)) {
    changes.emplace_back(record.At<int64_t>(24 + 8), record.U64(24 + 24));
  }
  EXPECT_EQ(changes, (decltype(changes){{1280, 1280}, {1280, 2560}, {-1280, 1280}, {-1280, 0}}));
}

TEST_F(Eager, AMarkEchoesItsArgumentsAndNeedsADevice) {
  EXPECT_NE(rtProfilerTraceEx(7, 0xFFFFFFFF, 11, nullptr), 0);
  Begin();
  ASSERT_EQ(rtProfilerTraceEx(7, 0xFFFFFFFF, 11, nullptr), 0);
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
  const Raw mark = Read(44, 40).at(0);
  EXPECT_THAT((std::vector<uint64_t>{mark.At<uint8_t>(1), mark.U16(2), mark.U64(16), mark.U64(24),
                                     mark.U16(36)}),
              ElementsAre(10, 40, 7, 0xFFFFFFFF, 11));
}

TEST_F(Eager, ADestroyedStreamFlipsAndItsIdIsReused) {
  Begin();
  for (int i = 0; i < 2; ++i) {
    aclrtStream stream = nullptr;
    ASSERT_ACL(aclrtCreateStream(&stream));
    ASSERT_ACL(aclrtDestroyStream(stream));
  }
  ASSERT_EQ(Tracks().size(), 2);
  EXPECT_EQ(Tracks()[0].U32(28), 0xFFFFFFFF);
  EXPECT_EQ(Tracks()[0].U16(26), Tracks()[1].U16(26));
  EXPECT_EQ(Read(44, 40).at(1).U16(18), 0xFFFF);
}

TEST_F(Eager, SlowsOneOperatorAndOneDevice) {
  Set("ACLSIM_SLOW_OP", "Mul=1.2");
  Set("ACLSIM_SLOW_DEVICE", "0=2");
  Begin();
  Run(R"(name: "a" tbe { type: "Add" duration_us: 10 })");
  Run(R"(name: "m" tbe { type: "Mul" duration_us: 10 })");
  const auto tasks = ReadTasks();
  EXPECT_EQ(tasks.at(0).ticks(), 20 * kTicksPerUs);
  EXPECT_EQ(tasks.at(1).ticks(), 24 * kTicksPerUs);
}

TEST_F(Eager, JitterStaysWithinItsBound) {
  Set("ACLSIM_JITTER", "0.1");
  Begin();
  Run(R"(name: "a" tbe { duration_us: 10 })", 1000);
  std::set<int64_t> ticks;
  for (const DeviceTask& task : ReadTasks()) ticks.insert(task.ticks());
  EXPECT_NEAR(*ticks.begin(), 450, 2);
  EXPECT_NEAR(*ticks.rbegin(), 550, 2);
}

TEST_F(Eager, ACapturedGraphIsNamedByRecord805) {
  ASSERT_ACL(aclrtSetDevice(0));
  aclsimKernel* kernel = Kernel(kMatMul);
  uint32_t model = 0;
  ASSERT_ACL(aclsimBeginCapture(nullptr));
  ASSERT_ACL(aclsimLaunchKernel(kernel, nullptr));
  ASSERT_ACL(aclsimEndCapture(nullptr, &model));
  ASSERT_ACL(aclsimDestroyKernel(kernel));
  Begin();
  for (int i = 0; i < 3; ++i) ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  EXPECT_THAT(Launches(), IsEmpty());
  const HostRecord op = Host(Call::kAdditional, 5000, 805).at(0);
  EXPECT_EQ(op.flag, 0);
  EXPECT_EQ(op.bytes.size(), 24 + 64 + 6 * 44);
  EXPECT_EQ(op.U32(24), model);
  EXPECT_EQ(Text(op.U64(24 + 24)), "fc");
  EXPECT_EQ(Host(Call::kCompact, 5000, 803).at(0).U16(24 + 2), op.U32(24 + 8));
  int runs = 0;
  for (const DeviceTask& task : ReadTasks()) {
    runs += task.stream == op.At<int>(24 + 8) && task.task == op.At<int>(24 + 12);
  }
  EXPECT_EQ(runs, 3);
  ASSERT_ACL(aclmdlUnload(model));
  EXPECT_EQ(Host(Call::kCompact, 5000, 803).at(1).U32(24), 0xFFFF'0001);
}

TEST_F(Eager, Before91Record805ComesOnlyAtAStartFromTheGraphsContext) {
  Set("ACLSIM_CANN", "9.0");
  Begin();
  uint32_t model = 0;
  ASSERT_ACL(aclsimBeginCapture(nullptr));
  Run(kMatMul);
  ASSERT_ACL(aclsimEndCapture(nullptr, &model));
  ASSERT_ACL(aclmdlExecute(model, nullptr, nullptr));
  EXPECT_EQ(Tracks().at(0).flag, 0);
  EXPECT_EQ(Launches().at(0).flag, 1);

  void* context = nullptr;
  ASSERT_EQ(rtCtxGetCurrent(&context), 0);
  std::thread([&] {
    Command(reporter::CommandType::kStart, kTaskTime);
    EXPECT_THAT(Host(Call::kAdditional, 5000, 805), IsEmpty());
    ASSERT_EQ(rtCtxSetCurrent(context), 0);
    Command(reporter::CommandType::kStart, kTaskTime);
    EXPECT_EQ(Host(Call::kAdditional, 5000, 805).size(), 1);
  }).join();
  EXPECT_EQ(Launches().size(), 1);
}

TEST_F(Eager, A910ALogsAicpuTasksOnTheTrack) {
  Set("ACLSIM_CHIP", "910A");
  Begin();
  Run(R"(name: "u" aicpu { duration_us: 30 })");
  EXPECT_THAT(ReadTasks(), IsEmpty());
  const auto states = Read(44, 40);
  ASSERT_EQ(states.size(), 2);
  EXPECT_EQ(states[0].At<uint8_t>(1), 12);
  EXPECT_EQ(states[1].At<uint8_t>(22), 2);
  EXPECT_EQ(states[1].U64(8) - states[0].U64(8), 3000);
}

struct ChipCase {
  const char* chip;
  const char* id_mode;
  int64_t ticks_in_10us;
};
class EveryChip : public Probe, public ::testing::WithParamInterface<ChipCase> {};

TEST_P(EveryChip, IdsDecodeAcrossAWrap) {
  Set("ACLSIM_CHIP", GetParam().chip);
  Set("ACLSIM_ID_MODE", GetParam().id_mode);
  Set("ACLSIM_FIRST_TASK_ID", "65528");
  Begin();
  for (int i = 0; i < 2; ++i) ASSERT_EQ(rtProfilerTraceEx(i, 0, 11, nullptr), 0);
  Run(R"(name: "k" tbe { duration_us: 10 })", 8);
  const auto tasks = ReadTasks();
  std::vector<int> ids;
  for (const DeviceTask& task : tasks) {
    ids.push_back(task.task);
    EXPECT_EQ(task.stream, Tracks()[0].U16(26));
  }
  EXPECT_THAT(ids, ElementsAre(65528, 65529, 65530, 65531, 65532, 65533, 65534, 1, 2, 3));
  EXPECT_EQ(Named(tasks).size(), 8);
  EXPECT_EQ(tasks.back().ticks(), GetParam().ticks_in_10us);
  EXPECT_EQ(Tracks().at(7).U64(32), 98);
  const Raw flip = Read(44, 40).at(2);
  EXPECT_EQ(flip.At<uint8_t>(1), 14);
  EXPECT_EQ(flip.U16(18), 1);
  EXPECT_GT(flip.At<int64_t>(8), tasks[6].end);
  EXPECT_LT(flip.At<int64_t>(8), tasks[7].start);
}

INSTANTIATE_TEST_SUITE_P(, EveryChip,
                         ::testing::Values(ChipCase{"910B", "classic", 500},
                                           ChipCase{"910B", "expanded", 500},
                                           ChipCase{"310P", "", 384}, ChipCase{"910A", "", 1000}));

}  // namespace
}  // namespace aclprof::test
