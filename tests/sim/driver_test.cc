// The driver's calls, its faults, and the settings.
#include <sys/wait.h>

#include <chrono>
#include <future>

#include "probe.h"
#include "support/sanitizers.h"

namespace aclprof::test {
namespace {

using Driver = Probe;

constexpr char kShortKernel[] = R"(name: "k" tbe { type: "Add" duration_us: 2 })";

int64_t Ask(uint32_t device, int32_t module, int32_t info) {
  int64_t value = -1;
  EXPECT_EQ(halGetDeviceInfo(device, module, info, &value), 0);
  return value;
}

bool Listed(uint32_t channel) {
  driver::ChannelList list{};
  EXPECT_EQ(prof_drv_get_channels(0, &list), 0);
  return std::any_of(list.entries, list.entries + list.count,
                     [&](const auto& entry) { return entry.id == channel; });
}

TEST_F(Driver, DescribesTheChipItWasAskedToBe) {
  Set("ACLSIM_DEVICES", "3");
  Set("ACLSIM_CORES", "20");
  Set("ACLSIM_MHZ", "1650");
  uint32_t count = 0;
  EXPECT_EQ(drvGetDevNum(&count), 0);
  EXPECT_EQ(count, 3);
  EXPECT_EQ(Ask(0, 0, 1) >> 8, 5);
  EXPECT_EQ(Ask(0, 0, 25), 50'000);
  EXPECT_EQ(Ask(2, 4, 3), 20);
  EXPECT_EQ(Ask(2, 7, 3), 40);
  EXPECT_EQ(Ask(2, 4, 4), 1650);
  int64_t value = 0;
  EXPECT_EQ(halGetDeviceInfo(3, 0, 1, &value), 2);
  EXPECT_EQ(halGetDeviceInfo(0, 0, 40, &value), 0xFFFE);
}

TEST_F(Driver, CountersHaveTheirOwnOriginAndDrift) {
  Set("ACLSIM_COUNTER_ORIGIN", "0,7000000000");
  Set("ACLSIM_DRIFT_PPM", "+0,-5000");
  const auto before = static_cast<double>(MsprofSysCycleTime());
  const auto steady = static_cast<double>(Ask(0, 0, 13));
  const auto drifting = static_cast<double>(Ask(1, 0, 13) - 7'000'000'000);
  const auto after = static_cast<double>(MsprofSysCycleTime());
  EXPECT_NEAR(steady * 20, (before + after) / 2, (after - before) / 2 + 20);
  EXPECT_NEAR(drifting * 20 / 0.995, (before + after) / 2, (after - before) / 2 + 21);
}

TEST_F(Driver, ChannelCallsGiveTheDriversCodes) {
  char byte = 0;
  unsigned unread = 0;
  driver::PollEntry entry{};
  EXPECT_EQ(StartChannel(50, {1}), 115);
  ASSERT_ACL(aclrtSetDevice(0));
  EXPECT_EQ(prof_channel_poll(&entry, 1, 5), -4);
  EXPECT_EQ(prof_channel_read(0, 50, &byte, 1), -4);
  EXPECT_EQ(halProfDataFlush(0, 50, &unread), -4);
  EXPECT_EQ(prof_stop(0, 50), 30);
  EXPECT_EQ(StartChannel(45, {0}), 0xFFFE);
  EXPECT_EQ(StartChannel(160, {0}), 3);
  EXPECT_EQ(StartChannel(50, std::vector<uint32_t>(33)), 58);
  EXPECT_EQ(StartChannel(50, {1}), 0);
  EXPECT_EQ(StartChannel(50, {1}), 30);
  EXPECT_EQ(prof_channel_read(0, 50, &byte, 1), 0);
  EXPECT_EQ(prof_channel_poll(&entry, 0, 5), -1);
  Run(kShortKernel);
  EXPECT_EQ(halProfDataFlush(0, 50, &unread), 0);
  EXPECT_EQ(unread, 128);
}

TEST_F(Driver, RecordsArriveWithoutASynchronisingCallAndQueueOneWakeUp) {
  Begin();
  aclsimKernel* kernel = Kernel(kShortKernel);
  ASSERT_ACL(aclsimLaunchKernel(kernel, nullptr));
  ASSERT_ACL(aclsimDestroyKernel(kernel));
  driver::PollEntry entries[4] = {};
  ASSERT_EQ(prof_channel_poll(entries, 4, 5), 1);
  EXPECT_EQ(entries[0].channel, 50);
  Run(kShortKernel);
  Run(kShortKernel);
  EXPECT_EQ(prof_channel_poll(entries, 4, 5), 1);
  EXPECT_EQ(ReadTasks().size(), 3);
}

TEST_F(Driver, AFullRingIsLostSilentlyInRealTime) {
  Begin(0);
  Run(R"(name: "k" idle_us: 0 tbe { duration_us: 0.1 })", 33'000);
  EXPECT_EQ(ReadBytes(50).size(), 33'000 * 128 - ((4 << 20) - 4096));
}

TEST_F(Driver, UnpacedDevicesWaitForTheReaderAndOutrunTheHost) {
  Set("ACLSIM_PACE", "0");
  Begin(0);
  constexpr size_t kTasks = 100'000;  // Three rings, and 28 hours.
  auto reader = std::async(std::launch::async, [] {
    std::string bytes;
    driver::PollEntry entry{};
    while (bytes.size() < kTasks * 128 && prof_channel_poll(&entry, 1, 5) >= 0) {
      bytes += ReadBytes(50);
    }
    return Raw{bytes};
  });
  Run(R"(name: "k" tbe { duration_us: 1e6 })", kTasks);
  const Raw log = reader.get();
  ASSERT_EQ(log.bytes.size(), kTasks * 128);
  EXPECT_GT(log.At<int64_t>(log.bytes.size() - 56) - Ask(0, 0, 13), 99'000'000'000 * kTicksPerUs);
}

TEST_F(Driver, StopFreesUnreadDataAfterASecondUnlessItIsRead) {
  Set("ACLSIM_FAULTS", "data_at_stop");
  Begin();
  ASSERT_EQ(rtProfilerTraceEx(1, 1, 11, nullptr), 0);
  Run(kShortKernel);
  unsigned unread = 0;
  EXPECT_EQ(halProfDataFlush(0, 50, &unread), 0xFFFE);
  EXPECT_EQ(ReadBytes(50), "");
  auto stop = std::async(std::launch::async, prof_stop, 0, 50);
  driver::PollEntry entry{};
  ASSERT_EQ(prof_channel_poll(&entry, 1, 5), 1);
  EXPECT_EQ(ReadTasks().size(), 2);
  EXPECT_EQ(stop.get(), 0);

  const auto before = std::chrono::steady_clock::now();
  EXPECT_EQ(prof_stop(0, 44), 0);
  EXPECT_GE(std::chrono::steady_clock::now() - before, std::chrono::seconds(1));
  char byte = 0;
  EXPECT_EQ(prof_channel_read(0, 44, &byte, 1), -4);
}

TEST_F(Driver, TheOverrunFaultLeavesTheRollingCounterUnbrokenAndShiftsMarks) {
  Set("ACLSIM_FAULTS", "overrun, split_reads");
  Begin();
  for (int i = 0; i < 500; ++i) ASSERT_EQ(rtProfilerTraceEx(i, 1, 11, nullptr), 0);
  ASSERT_ACL(aclrtSynchronizeDevice());
  const std::vector<Raw> log = Read(50, 64);
  EXPECT_EQ(log.size(), 1000 - 192);
  for (size_t i = 0; i < log.size(); ++i) ASSERT_EQ(log[i].U16(0) >> 6 & 15, i % 16);
  char buffer[400];
  const int first = prof_channel_read(0, 44, buffer, sizeof buffer);
  EXPECT_NE(first % 40, 0);
  EXPECT_EQ((first + ReadBytes(44).size()) % 40, 32);
}

TEST_F(Driver, FaultsOfTheChipAndOfOtherProcesses) {
  Set("ACLSIM_FAULTS", "held_channel,unknown_chip");
  ASSERT_ACL(aclrtSetDevice(0));
  EXPECT_EQ(Ask(0, 0, 1) >> 8, 9);
  EXPECT_EQ(StartChannel(50, {1}), -10);
}

TEST_F(Driver, TheUnknownRecordsFaultKeepsTheKnownOnes) {
  Set("ACLSIM_FAULTS", "unknown_records");
  Begin();
  Run(kShortKernel);
  std::vector<int> functions;
  for (const Raw& record : Read(50, 64)) functions.push_back(record.U16(0) & 63);
  EXPECT_THAT(functions, ElementsAre(0, 1, 63));
  EXPECT_EQ(Host(reporter::Call::kCompact, 5000, 899).size(), 1);
}

TEST_F(Driver, ABlockedReadHoldsUpNothingElse) {
  Set("ACLSIM_FAULTS", "blocked_read");
  Begin();
  Run(kShortKernel);
  static std::atomic<bool> returned = false;
  std::thread([] {
    char byte = 0;
    prof_channel_read(0, 50, &byte, 1);
    returned = true;
  }).detach();
  Run(R"(name: "k" tbe { duration_us: 20000 })");
  EXPECT_FALSE(returned);
}

TEST_F(Driver, ListsTheAicpuChannelOnlyAfterAStartThatAsksForIt) {
  EXPECT_FALSE(Listed(143));
  ASSERT_ACL(aclrtSetDevice(0));
  std::this_thread::sleep_for(std::chrono::milliseconds(25));
  EXPECT_FALSE(Listed(143));
  Command(reporter::CommandType::kStart, 0x8);
  EXPECT_TRUE(Listed(143));
}

TEST_F(Driver, NoticesUseDriverIdsAndFollowTheLastReset) {
  Set("ASCEND_RT_VISIBLE_DEVICES", "2,5,x,6");
  int32_t logical = 0;
  EXPECT_EQ(rtGetVisibleDeviceIdByLogicDeviceId(1, &logical), 0);
  EXPECT_EQ(logical, 5);
  EXPECT_NE(aclrtSetDevice(2), 0);
  ASSERT_ACL(aclrtSetDevice(1));
  ASSERT_ACL(aclrtSetDevice(1));
  aclrtStream stream = nullptr;
  ASSERT_ACL(aclrtCreateStream(&stream));
  ASSERT_ACL(aclrtResetDevice(1));
  EXPECT_THAT(notices_, ElementsAre(std::pair(5U, true), std::pair(5U, true)));
  ASSERT_ACL(aclrtResetDevice(1));
  EXPECT_EQ(notices_.back(), std::pair(5U, false));
  EXPECT_NE(aclrtSynchronizeStream(stream), 0);
  EXPECT_EQ(aclrtDestroyStream(stream), 0);
  EXPECT_EQ(StartChannel(50, {1}, 5), 115);
}

TEST_F(Driver, AForkedChildGetsErrorsAndNoHang) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own locks can be held at a fork";
  Begin();
  Run(kShortKernel);
  const pid_t child = fork();
  if (child == 0) {
    Command(reporter::CommandType::kStop, kTaskTime);
    _exit(aclrtSynchronizeDevice() != 0 && prof_stop(0, 50) != 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

class BadSetting : public Probe,
                   public ::testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(BadSetting, IsNamed) {
  Set(GetParam().first, GetParam().second);
  ASSERT_EQ(aclInit(nullptr), ACL_ERROR_INVALID_PARAM);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr(GetParam().first));
}

INSTANTIATE_TEST_SUITE_P(, BadSetting,
                         ::testing::Values(std::pair("ACLSIM_CHIP", "910C"),
                                           std::pair("ACLSIM_DEVICES", "0"),
                                           std::pair("ACLSIM_JITTER", "nan"),
                                           std::pair("ACLSIM_SLOW_OP", "MatMul"),
                                           std::pair("ACLSIM_SLOW_DEVICE", "8=2"),
                                           std::pair("ACLSIM_FAULTS", "overrun,fire"),
                                           std::pair("ASCEND_RT_VISIBLE_DEVICES", "1,0")));

}  // namespace
}  // namespace aclprof::test
