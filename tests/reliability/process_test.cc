// Fork, exec, exit, dlopen and signals.
#include <set>

#include "harness.h"

namespace aclprof::test {
namespace {

class ProcessTest : public ReliabilityTest {
 protected:
  void RecordMarks(const fs::path& directory, int count) {
    ASSERT_OK(aclprofInit(directory.c_str(), directory.native().size()));
    ASSERT_OK(aclprofStart(Config(ACL_PROF_MSPROFTX, {})));
    Numbering().Mark(count);
    EXPECT_OK(aclprofFinalize());
  }

  // On a busy machine, a process id can come round again.
  static void ExpectCaptures(const fs::path& directory, const std::multiset<pid_t>& pids,
                             int stamps) {
    std::multiset<pid_t> found;
    for (const fs::path& capture : Entries(directory)) {
      const Tally tally(capture);
      EXPECT_EQ(tally.stamps, stamps);
      EXPECT_EQ(tally.notes, "");
      found.insert(tally.pid);
    }
    EXPECT_THAT(found, testing::ElementsAreArray(pids));
  }

  void StartWithDevice() {
    OpenDevice();
    ASSERT_OK(Init());
    ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX)));
  }
};

TEST_F(ProcessTest, AThousandForksLeaveTheParentsCaptureIntact) {
  UseSmallRings();
  WaitInsteadOfDropping();
  StartWithDevice();
  const aclsimKernel* kernel = Kernel("add");
  const TempDir childrens;
  const Stamp inherited("around the forks");
  Numbering stamps;
  std::optional<Stamper> stamper(std::in_place, stamps, 1);
  const auto live_as = [&](int kind) {
    if (kind == 0) execl("/bin/true", "true", nullptr);
    EXPECT_EQ(aclprofMark(inherited), -1) << "a child starts out switched off";
    EXPECT_EQ(aclprofPop(), -1);
    if (kind == 2) std::exit(HasFailure() ? 1 : 0);
    if (kind == 3) RecordMarks(childrens.path(), 10);
  };
  // A sanitizer's own locks can be held at a fork, so there a child can only exec.
  constexpr int kKinds = ACLPROF_SANITIZED ? 1 : 4;
  constexpr int kBatch = 20;

  std::multiset<pid_t> recorders;
  ASSERT_OK(aclprofPush(inherited));
  for (int forks = 0; forks < Scaled(1000); forks += kBatch) {
    std::vector<Child> children;
    for (int i = 0; i < kBatch; ++i) {
      ASSERT_EQ(aclsimLaunchKernel(kernel, stream_), 0);
      children.emplace_back([&] { live_as(i % kKinds); });
      if (i % kKinds == 3) recorders.insert(children.back().pid());
    }
    for (Child& child : children) ASSERT_EQ(child.Wait(), 0);
  }
  ASSERT_OK(aclprofPop());
  ASSERT_EQ(aclrtSynchronizeStream(stream_), 0);
  stamper.reset();

  const Tally tally(Stop());
  EXPECT_EQ(tally.stamps, stamps.returned + 1);
  EXPECT_EQ(tally.open, 0);
  EXPECT_EQ(tally.operators, Scaled(1000));
  EXPECT_THAT(tally.losses.counts, testing::Each(0));
  ExpectCaptures(childrens.path(), recorders, 10);
}

TEST_F(ProcessTest, AChildCanRecordWhateverItsParentWasDoingAtTheFork) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own locks can be held at a fork";
  UseSmallRings();
  const TempDir childrens;
  const aclprofConfig* config = Config(ACL_PROF_MSPROFTX, {});
  std::atomic<bool> done = false;
  std::thread cycler([&] {
    while (!done) {
      EXPECT_OK(Init() | aclprofStart(config) | aclprofFinalize());
    }
  });
  std::multiset<pid_t> pids;
  for (int i = 0; i < 100 && !HasFailure(); ++i) {
    Child child([&] { RecordMarks(childrens.path(), 10); });
    pids.insert(child.pid());
    EXPECT_EQ(child.Wait(), 0);
  }
  done = true;
  cycler.join();
  ExpectCaptures(childrens.path(), pids, 10);
}

TEST_F(ProcessTest, AChildsThreadsCanRaceToItsFirstCall) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own locks can be held at a fork";
  std::multiset<pid_t> pids;
  for (int i = 0; i < 20 && !HasFailure(); ++i) {
    Child child([&] {
      setenv("ACLPROF_OUTPUT", out_.path().c_str(), 1);
      setenv("ACLPROF_MEMORY_LIMIT", "4MB", 1);
      std::atomic<int> absent = 4;
      const auto race = [&] {
        for (--absent; absent != 0;) std::this_thread::yield();
        Numbering().Mark(10);
      };
      std::thread threads[] = {std::thread(race), std::thread(race), std::thread(race),
                               std::thread(race)};
      for (std::thread& thread : threads) thread.join();
      EXPECT_OK(aclprofxStopCapture());
    });
    pids.insert(child.pid());
    EXPECT_EQ(child.Wait(), 0);
  }
  ExpectCaptures(out_.path(), pids, 40);
}

TEST_F(ProcessTest, SixteenProcessesShareOneDirectory) {
  const fs::path directory = out_.path() / "made/by/whoever/is/first";
  auto& go = Shared<std::atomic<bool>>();
  std::vector<Child> children;
  std::multiset<pid_t> pids;
  for (int i = 0; i < 16; ++i) {
    children.emplace_back([&] {
      ASSERT_TRUE(Eventually([&] { return go.load(); }));
      RecordMarks(directory, Scaled(10'000));
    });
    pids.insert(children.back().pid());
  }
  go = true;
  for (Child& child : children) EXPECT_EQ(child.Wait(), 0);
  ExpectCaptures(directory, pids, Scaled(10'000));
}

TEST_F(ProcessTest, ExitWithoutFinalizeClosesTheCapture) {
  Child child([&] {
    StartWithDevice();
    Launch(Kernel("add"), 5);
    Numbering().Mark(7);
    std::exit(42);
  });
  ASSERT_EQ(child.Wait(), 42);
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.stamps, 7);
  EXPECT_EQ(tally.operators, 5);
}

TEST_F(ProcessTest, ExitEndsWithThreadsStampingAndAReadStuck) {
  struct Exit {
    Numbering threads[2];
    uint64_t stamps_before;
  };
  auto& exit = Shared<Exit>();
  Child child([&] {
    setenv("ACLSIM_FAULTS", "blocked_read", 1);
    // This exit gives up on our threads, so a sanitizer would call one that took a stack leaked.
    if (ACLPROF_SANITIZED) setenv("ACLPROF_THREAD_FREQ", "0", 1);
    StartWithDevice();
    const Stamper first(exit.threads[0], 1);
    const Stamper second(exit.threads[1], 1);
    Launch(Kernel("add"), 5);
    ASSERT_TRUE(Eventually([&] { return exit.threads[0].returned > 100; }));
    exit.stamps_before = exit.threads[0].returned + exit.threads[1].returned;
    std::exit(42);
  });
  ASSERT_EQ(child.Wait(), 42);
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.operators, 0) << "the read was meant to stick";
  EXPECT_GE(tally.stamps, exit.stamps_before);
}

TEST_F(ProcessTest, TheLibraryCanBeOpenedAndClosedAHundredTimes) {
  const fs::path host = BuildPath("tests/dlopen_host");
  const fs::path library = BuildPath("lib/libaclprof.so");
  Child child([&] {
    execl(host.c_str(), host.c_str(), library.c_str(), out_.path().c_str(), nullptr);
    FAIL() << "cannot run " << host;
  });
  ASSERT_EQ(child.Wait(), 0);
  const std::vector<fs::path> captures = Entries(out_.path());
  EXPECT_EQ(captures.size(), 100);
  for (const fs::path& capture : captures) EXPECT_EQ(Tally(capture).stamps, 3);
}

TEST_F(ProcessTest, SignalsStayTheHosts) {
  const auto signal_state = [] {
    const fs::path self = "/proc/thread-self";
    return std::vector{StatusField("SigBlk:", self), StatusField("SigIgn:", self),
                       StatusField("SigCgt:", self)};
  };
  OpenDevice();
  std::thread([] {}).join();  // The C library takes a signal of its own with the first thread.
  const auto before = signal_state();
  ASSERT_OK(aclprofxSetOption("subscribe_during_capture", "on"));
  ASSERT_OK(Init());
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX)));
  const Subscriber subscriber;
  ASSERT_OK(aclprofxDeviceSubscribe(0, subscriber.config()));
  Launch(Kernel("add"));
  EXPECT_EQ(signal_state(), before);

  // Those that collect, write, read the device, take its time, sample threads and feed the pipe.
  ASSERT_TRUE(Eventually([] { return LibraryThreads().size() == 7; }));
  for (const fs::path& thread : LibraryThreads()) {
    const uint64_t blocked = std::stoull(StatusField("SigBlk:", thread), nullptr, 16);
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGALRM, SIGCHLD, SIGUSR1, SIGPROF}) {
      EXPECT_EQ(blocked >> (signal - 1) & 1, 1) << StatusField("Name:", thread) << signal;
    }
  }
  EXPECT_OK(aclprofxDeviceUnSubscribe(0));
  EXPECT_OK(aclprofFinalize());
  EXPECT_EQ(signal_state(), before);
}

}  // namespace
}  // namespace aclprof::test
