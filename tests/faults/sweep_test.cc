// As SQLite tests itself: a run with every feature on is repeated with its first call for a
// resource failing, then its second, and so on, once and from then on. Each run has a process of
// its own.
#include <fcntl.h>
#include <sys/shm.h>

#include <deque>

#include "absl/strings/str_split.h"
#include "capture/shared_rings.h"
#include "faults/injector.h"
#include "reliability/harness.h"
#include "runtime/features/control/socket/control_socket.h"

namespace aclprof::test {
namespace {

class SweepTest : public ProgramTest, public testing::WithParamInterface<bool> {
 protected:
  static constexpr int kSteps = 3;
  static constexpr int kRanges = kSteps + 1;
  static constexpr int kOperators = 3 * kSteps;

  // Which starts succeeded, and what came of them.
  struct Outcome {
    bool all_succeeded = true;
    bool capturing = false;
    bool counting = false;
    bool subscribed = false;
    uint64_t offered = 0;  // Ranges whose push was made.
    uint64_t counted_ranges = 0;
    uint64_t counted_operators = 0;
    uint64_t piped = 0;
    bool has_statistics = false;
    uint64_t losses = 0;
  };

  static uint64_t AllLosses() {
    aclprofxLoss losses[64];
    uint64_t total = 0;
    for (const aclprofxLoss& loss : std::span(losses, aclprofxGetLosses(losses, 64)))
      total += loss.count;
    return total;
  }

  static void Range(Outcome& outcome, absl::FunctionRef<void()> work) {
    void* stamp = aclprofCreateStamp();
    if (stamp != nullptr) {
      aclprofSetStampTraceMessage(stamp, "step", 4);
      aclprofPush(stamp);
      ++outcome.offered;
    }
    work();
    if (stamp != nullptr) aclprofPop();
    aclprofDestroyStamp(stamp);
  }

  static void ReadStatistics(Outcome& outcome) {
    aclprofxStatsSnapshot* snapshot = aclprofxCreateStatsSnapshot();
    outcome.has_statistics = snapshot != nullptr;
    for (size_t i = 0; i < aclprofxGetStatCount(snapshot); ++i) {
      aclprofxStat row{sizeof(row)};
      aclprofxGetStat(snapshot, i, &row);
      if (row.kind == ACLPROFX_STAT_RANGE) outcome.counted_ranges += row.count;
      if (row.kind == ACLPROFX_STAT_OPERATOR) outcome.counted_operators += row.count;
    }
    aclprofxDestroyStatsSnapshot(snapshot);
  }

  Outcome RunEveryFeature(const fs::path& folder, const aclsimKernel* kernel) {
    Outcome outcome;
    const auto ok = [&](aclError result) {
      outcome.all_succeeded &= result == 0;
      return result == 0;
    };
    const uint64_t losses_before = AllLosses();
    int ends[2];
    EXPECT_EQ(pipe2(ends, O_NONBLOCK), 0);
    const auto* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_PIPE_UTILIZATION, &ends[1]);
    ok(aclprofxSetOption("stats_file", (folder.native() + ".prom").c_str()));
    outcome.counting = ok(aclprofxStartStats());
    outcome.capturing = ok(aclprofxStartCapture((folder / "capture").c_str()));
    ok(aclprofxStartFlightRecorder((folder / "flight").c_str()));
    outcome.subscribed = ok(aclprofxDeviceSubscribe(0, config));
    if (ok(aclprofxStartControl())) AskProcess(getpid(), {"unknown"}).IgnoreError();

    const uint32_t model = LoadModel(kTwoLayers);
    for (int i = 0; i < kSteps; ++i) {
      Range(outcome, [&] {
        Execute(model);
        Launch(kernel);
      });
    }
    std::thread([&] { Range(outcome, [] {}); }).join();
    ok(aclprofxSaveFlightRecording(nullptr));
    EXPECT_EQ(aclmdlUnload(model), 0);

    ok(aclprofxStopCapture());
    ok(aclprofxStopControl());
    if (outcome.subscribed) ok(aclprofxDeviceUnSubscribe(0));
    ok(aclprofxStopFlightRecorder());
    ok(aclprofxStopStats());
    if (outcome.counting) ReadStatistics(outcome);
    for (char record[80]; read(ends[0], record, sizeof(record)) > 0;) {
      aclprofxOp op{sizeof(op)};
      EXPECT_OK(aclprofxGetOp(record, sizeof(record), 0, &op));
      outcome.piped += std::string_view(op.name) != "keypoint_op" ? 1 : 0;
    }
    if (config != nullptr) aclprofDestroySubscribeConfig(config);
    for (const int end : ends) close(end);
    outcome.losses = AllLosses() - losses_before;
    return outcome;
  }

  // Stamps are exact. For operators, a loss that is counted says only that some can be missing.
  static void ExpectAccountedFor(const Outcome& outcome, const fs::path& folder) {
    const auto expect_all = [&](uint64_t found, uint64_t offered, const char* what) {
      EXPECT_LE(found, offered) << what;
      EXPECT_TRUE(found == offered || outcome.losses != 0) << found << " " << what;
    };
    if (outcome.has_statistics) {
      expect_all(outcome.counted_ranges, outcome.offered, "ranges in the statistics");
      expect_all(outcome.counted_operators, kOperators, "operators in the statistics");
    }
    if (outcome.subscribed) expect_all(outcome.piped, kOperators, "operators in the pipe");
    if (!outcome.capturing) return;
    const Tally tally(Entries(folder / "capture").at(0));
    // Without shared memory, a count that the disk never took is known only to the process.
    if (tally.notes.find("its last records are missing") != std::string::npos) {
      return expect_all(tally.stamps, outcome.offered, "ranges in the capture");
    }
    EXPECT_EQ(tally.accounted(), outcome.offered) << tally.notes;
    const bool says_so = std::ranges::any_of(tally.losses.counts, std::identity());
    EXPECT_TRUE(tally.operators == kOperators || says_so) << tally.operators << " in the capture";
  }

  static size_t SharedSegmentsOfThisProcess() {
    shm_info system{};
    size_t count = 0;
    for (int i = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&system)); i >= 0; --i) {
      shmid_ds segment{};
      count += shmctl(i, SHM_STAT, &segment) >= 0 && segment.shm_cpid == getpid() &&
               (segment.shm_perm.mode & SHM_DEST) == 0;
    }
    return count;
  }

  // Sets `calls` to how many the failing run made.
  void RunAndRecover(uint64_t call, std::atomic<uint64_t>& calls) {
    unshare(CLONE_NEWIPC);  // Again, since the runs go side by side.
    const TempDir folder;
    const size_t descriptors = Entries("/proc/self/fd").size();
    StartFailing(call, /*lasting=*/GetParam());
    OpenDevice();
    const aclsimKernel* kernel = Kernel("add");
    const Outcome failing = RunEveryFeature(folder.path() / "failing", kernel);
    calls = StopFailing();
    ExpectAccountedFor(failing, folder.path() / "failing");

    const Outcome after = RunEveryFeature(folder.path() / "after", kernel);
    EXPECT_TRUE(after.all_succeeded) << aclprofxGetLastError();
    EXPECT_EQ(after.offered, kRanges);
    ExpectAccountedFor(after, folder.path() / "after");
    EXPECT_EQ(after.counted_ranges, kRanges);
    EXPECT_EQ(after.counted_operators, kOperators);
    EXPECT_EQ(after.piped, kOperators);

    EXPECT_TRUE(Eventually([] { return LibraryThreads().empty(); }));
    EXPECT_EQ(Entries("/proc/self/fd").size(), descriptors);
    EXPECT_THAT(LeakedBlocks(), testing::IsEmpty());
    EXPECT_TRUE(Eventually([] {  // Another process can be rescuing them too.
      RescueSharedRings();
      return SharedSegmentsOfThisProcess() == 0;
    }));
  }
};

TEST_P(SweepTest, NoFailureCrashesHangsLeaksOrGoesUncounted) {
  setlinebuf(stdout);
  constexpr size_t kAtOnce = 8;
  for (const char* option :
       {"SUBSCRIBE_DURING_CAPTURE=on", "FLIGHT_THRESHOLD=1h", "FLIGHT_INTERVAL=0",
        "HOST_SYS=cpu,mem", "SYS_HARDWARE_MEM=on", "STEP_RANGE=step", "DURATION=1h"}) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(option, '=');
    setenv(("ACLPROF_" + parts.first).c_str(), parts.second.c_str(), 1);
  }
  setenv("ACLSIM_PACE", "0", 1);
  auto& calls = Shared<std::atomic<uint64_t>>();
  // To look into one failure, with a debugger for instance.
  if (const char* only = std::getenv("ONLY_CALL")) return RunAndRecover(std::stoull(only), calls);

  ASSERT_EQ(Child([&] { RunAndRecover(UINT64_MAX, calls); }).Wait(), 0) << "without a failure";
  const uint64_t last = calls;
  std::printf("a run makes %lu calls\n", last);
  ASSERT_GT(last, 500);

  std::deque<std::pair<uint64_t, Child>> running;
  int failed = 0;
  for (uint64_t call = 1; (call <= last && failed == 0) || !running.empty();) {
    if (call <= last && failed == 0 && running.size() < kAtOnce) {
      running.emplace_back(call, Child([&] {
                             close(STDERR_FILENO);
                             SCOPED_TRACE(testing::Message() << "call " << call);
                             RunAndRecover(call, calls);
                           }));
      ++call;
      continue;
    }
    // Only afterwards a failure of this process, which later children would inherit.
    if (const int status = running.front().second.Wait(); status != 0) {
      std::printf("with call %lu failing, the run ended with %d\n", running.front().first, status);
      ++failed;
    }
    running.pop_front();
  }
  EXPECT_EQ(failed, 0);
}

INSTANTIATE_TEST_SUITE_P(Faults, SweepTest, testing::Bool(),
                         [](const auto& test) { return test.param ? "FromThenOn" : "Once"; });

}  // namespace
}  // namespace aclprof::test
