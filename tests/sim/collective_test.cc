// Collectives across ranks.
#include <future>

#include "probe.h"

namespace aclprof::test {
namespace {

class Collectives : public Probe {
 protected:
  void Open(const std::vector<uint32_t>& devices, uint64_t switches_hi = 0) {
    for (const uint32_t device : devices) {
      ASSERT_ACL(aclrtSetDevice(device));
      StartTaskLog(device);
    }
    Command(reporter::CommandType::kStart, kTaskTime | 0x1, devices, switches_hi);
  }

  static void Queue(int device, const std::string& kernel_text) {
    ASSERT_ACL(aclrtSetDevice(device));
    aclsimKernel* kernel = Kernel(kernel_text);
    ASSERT_ACL(aclsimLaunchKernel(kernel, nullptr));
    aclsimDestroyKernel(kernel);
  }

  // The device's time in Notify_Wait tasks for each remote rank, in microseconds.
  std::map<uint32_t, int64_t> Waits(uint32_t device) {
    std::map<std::tuple<int, int, int>, uint32_t> peers;
    for (const Raw& info : Host(Call::kAdditional, 5500, 0)) {
      if (info.U32(24 + 24) != device || Text(info.U64(24)) != "Notify_Wait") continue;
      Raw track;  // The last before it on its thread.
      for (const Raw& t : Tracks()) {
        if (t.U32(8) == info.U32(8) && t.U64(16) <= info.U64(16)) track = t;
      }
      peers[{track.U16(26), track.U16(28), info.At<int>(24 + 44)}] = info.U32(24 + 28);
    }
    std::map<uint32_t, int64_t> waits;
    for (const DeviceTask& task : ReadTasks(device)) {
      const auto peer = peers.find({task.stream, task.task, task.context});
      if (peer != peers.end()) waits[peer->second] += task.ticks() / kTicksPerUs;
    }
    return waits;
  }
};

class EveryMode : public Collectives, public ::testing::WithParamInterface<const char*> {};

TEST_P(EveryMode, TheOtherRanksWaitForASlowOne) {
  Set("ACLSIM_HCCL", GetParam());
  Set("ACLSIM_PACE", "0");
  Set("ACLSIM_SLOW_DEVICE", "2=1.5");
  Open({0, 1, 2, 3});
  std::vector<std::future<void>> ranks(4);
  for (int rank = 0; rank < 4; ++rank) {
    ranks[rank] = std::async(std::launch::async, [rank] {
      Queue(rank, R"(name: "k" tbe { duration_us: 2000e6 })");
      Queue(rank, "hccl { devices: [0, 1, 2, 3] count: 1930000 }");
      ASSERT_ACL(aclrtSynchronizeStream(nullptr));
    });
  }
  for (auto& rank : ranks) rank.get();
  constexpr double kSlack = 60e6;  // For when the threads happen to start.
  for (const uint32_t rank : {0, 1, 3}) {
    auto waits = Waits(rank);
    EXPECT_NEAR(waits[2], 1000e6, kSlack) << rank;
    EXPECT_LT(waits[rank == 0 ? 1 : 0], kSlack) << rank;
  }
  for (const auto& [peer, wait] : Waits(2)) EXPECT_LE(wait, 2) << peer;

  uint64_t bytes = 0;  // Each rank reads a quarter from each of three peers, twice.
  for (const Raw& info : Host(Call::kAdditional, 5500, 0)) bytes += info.U64(24 + 88);
  EXPECT_EQ(bytes, 4 * 3 * 2 * (2 * 1'930'000 / 4));
  EXPECT_EQ(Host(Call::kCompact, 10000, 10).at(0).U64(24 + 10), 1'930'000);
}

INSTANTIATE_TEST_SUITE_P(, EveryMode, ::testing::Values("ffts", "tasks"));

TEST_F(Collectives, TheExampleRunsOnFourRanksWithStepMarks) {
  Open({0, 1, 2, 3});
  ASSERT_EQ(StartChannel(44, {10, 0, 0, 0, 0, 0, 1, 0, 0}), 0);
  for (int rank = 3; rank >= 0; --rank) {
    uint32_t model = 0;
    ASSERT_ACL(aclrtSetDevice(rank));
    ASSERT_ACL(
        aclmdlLoadFromFile(SourcePath("examples/models/data_parallel.pbtxt").c_str(), &model));
    ASSERT_ACL(aclmdlExecuteAsync(model, nullptr, nullptr, nullptr));
  }
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
  std::vector<int> tags;
  for (const Raw& mark : Read(44, 40)) tags.push_back(mark.U16(36));
  EXPECT_THAT(tags, ElementsAre(0, 2, 10000, 10001, 3, 10002, 10003, 4, 1));
}

TEST_F(Collectives, SubtasksAreLoggedInsideTheirTask) {
  Begin();
  Run("hccl { devices: 0 }");
  std::vector<int> functions;
  for (const Raw& record : Read(50, 64)) functions.push_back(record.U16(0) & 63);
  EXPECT_THAT(functions, ElementsAre(0, 34, 35, 34, 35, 1));
}

TEST_F(Collectives, OutsideAGraphTheOperatorNeedsTheAclSwitch) {
  Begin();
  Run("hccl { devices: 0 }");
  EXPECT_THAT(Launches(), IsEmpty());
  EXPECT_EQ(Host(Call::kApi, 5500, 0x10001).size(), 1);
}

TEST_F(Collectives, TheAicpuReportsTheTasksItMakes) {
  Open({0, 1}, 1ULL << 48);
  for (const int rank : {1, 0}) {
    Queue(rank, R"(name: "AllgatherMatmulAicpu"
        hccl { collective: ALL_GATHER devices: [0, 1] count: 9650 on_aicpu: true group: "tp" })");
  }
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
  EXPECT_THAT(Host(Call::kAdditional, 5500, 0), IsEmpty());
  ASSERT_EQ(StartChannel(143, {}), 0);
  const auto records = Read(143, 256);
  const auto tasks = ReadTasks();
  ASSERT_EQ(records.size(), 3 + 5);
  EXPECT_EQ(Text(records[0].U64(42)), "tp");
  EXPECT_EQ(records[0].U32(56), Named(tasks).at(0).task);
  const Raw& copy = records[6];
  EXPECT_EQ(Text(copy.U64(24)), "Memcpy");
  EXPECT_EQ(copy.U64(24 + 80), 19'300);
  const auto run = std::find_if(tasks.begin(), tasks.end(), [&](const DeviceTask& task) {
    return task.stream == copy.U16(24 + 96) && task.task == copy.At<int>(24 + 88);
  });
  ASSERT_NE(run, tasks.end());
  EXPECT_EQ(run->ticks(), 2.5 * kTicksPerUs);

  auto stop = std::async(std::launch::async, prof_stop, 0, 143);
  std::string strings;
  while (stop.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    strings += ReadBytes(143);
  }
  EXPECT_THAT(strings, ::testing::AllOf(HasSubstr("###drv_hashdata###"), HasSubstr("Memcpy")));
}

TEST_F(Collectives, AnAbsentOrDifferentPeerIsAnErrorAndNotAHang) {
  Set("ACLSIM_HCCL_TIMEOUT", "0.3");
  Queue(0, R"(name: "sum" hccl { devices: [0, 1] })");
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_FAILURE);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("\"sum\": device 1 of group"));
  Queue(0, R"(hccl { group: "wide" devices: [0, 1, 2] })");
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_FAILURE);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("device 1, 2 of group"));
  Queue(0, "hccl { collective: SEND devices: [0, 1] }");
  Queue(1, "hccl { collective: RECEIVE devices: [0, 1] }");
  ASSERT_ACL(aclrtSynchronizeStream(nullptr));
  Queue(0, "hccl { devices: [0, 1] }");
  Queue(1, "hccl { collective: ALL_GATHER devices: [0, 1] }");
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_FAILURE);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("not all in the same collective"));
}

}  // namespace
}  // namespace aclprof::test
