// A host that closes descriptors, changes its user, and pins its threads.
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include "base/file.h"
#include "harness.h"
#include "runtime/features/control/socket/control_socket.h"

namespace aclprof::test {
namespace {

class HostTest : public ReliabilityTest {
 protected:
  static constexpr int kDescriptors = 64;

  void StartEveryFeature() {
    WaitInsteadOfDropping();
    ASSERT_OK(aclprofxSetOption("stats_file", (files_.path() / "stats").c_str()));
    ASSERT_OK(aclprofxSetOption("stats_interval", "10ms"));
    ASSERT_OK(aclprofxSetOption("host_sys", "cpu,mem"));
    ASSERT_OK(aclprofxStartCapture(out_.path().c_str()));
    ASSERT_OK(aclprofxStartStats());
    ASSERT_OK(aclprofxStartControl());
  }

  static void StopEveryFeature() {
    EXPECT_OK(aclprofxStopControl());
    EXPECT_OK(aclprofxStopStats());
    EXPECT_OK(aclprofxStopCapture());
  }

  // Gives every number from `first` on to the file "own", which nobody should write to.
  void TakeEveryDescriptor(int first) const {
    for (int fd = first; fd < kDescriptors; ++fd) close(fd);
    const int own = open((files_.path() / "own").c_str(), O_WRONLY | O_CREAT, 0644);
    for (int fd = first; fd < kDescriptors; ++fd) dup2(own, fd);
  }

  void ExpectDescriptorsUntouched(int first) const {
    EXPECT_EQ(fs::file_size(files_.path() / "own"), 0);
    for (int fd = first; fd < kDescriptors; ++fd) EXPECT_EQ(fcntl(fd, F_GETFD), 0) << fd;
  }

  static std::vector<pid_t> LibraryThreadIds() {
    std::vector<pid_t> ids;
    for (const fs::path& task : LibraryThreads()) ids.push_back(std::stoi(task.filename()));
    return ids;
  }

  static cpu_set_t CpusOf(pid_t thread) {
    cpu_set_t cpus{};
    sched_getaffinity(thread, sizeof(cpus), &cpus);
    return cpus;
  }

  TempDir files_;
  Numbering stamps_;
};

TEST_F(HostTest, WhatItPrintsToClosedStreamsStaysOutOfTheCapture) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own pipes take the closed numbers";
  constexpr int kMarks = 2000;
  Child child([&] {
    for (const int fd : {0, 1, 2}) close(fd);
    StartEveryFeature();
    for (int i = 0; i < kMarks; ++i) {
      stamps_.Mark();
      for (const int fd : {1, 2}) ASSERT_LT(write(fd, "a line of the log\n", 18), 0);
    }
    StopEveryFeature();
  });
  ASSERT_EQ(child.Wait(), 0);
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.stamps, kMarks);
  EXPECT_THAT(tally.losses.counts, testing::Each(0));
}

TEST_F(HostTest, ClosingEveryDescriptorCostsNeitherSideAnything) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "it races with a sanitizer's own descriptors";
  UseSmallRings();
  StartEveryFeature();
  stamps_.Mark(1000);
  TakeEveryDescriptor(3);
  stamps_.Mark(Scaled(100'000));
  EXPECT_TRUE(Eventually([] { return AskProcess(getpid(), {"stats"}).ok(); }));
  StopEveryFeature();
  ExpectDescriptorsUntouched(3);
  EXPECT_EQ(Tally(OnlyCapture()).stamps, stamps_.returned);
}

// Before Linux 5.9 this is the only guard.
TEST_F(HostTest, AFileThatItHasClosedIsOpenedAgain) {
  {
    OutputFile file = OutputFile::Create(files_.path() / "ours").value();
    ASSERT_TRUE(file.Write(AsBytes("one ")).ok());
    TakeEveryDescriptor(3);
    ASSERT_TRUE(file.Write(AsBytes("two")).ok());
  }
  ExpectDescriptorsUntouched(3);
  EXPECT_EQ(MappedFile::Open(files_.path() / "ours")->text(), "one two");
}

TEST_F(HostTest, ASubscribersNumberThatStandsForAnotherFileIsLeftAlone) {
  OpenDevice();
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
  ASSERT_OK(aclprofxDeviceSubscribe(0, config));
  TakeEveryDescriptor(3);
  Launch(Kernel("add"), 5);
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  aclprofDestroySubscribeConfig(config);
  ExpectDescriptorsUntouched(3);
  EXPECT_EQ(LossCount("subscription_records"), 5);
}

TEST_F(HostTest, AWarningStaysOutOfAFileThatHasTakenTheNumberOfStderr) {
  Child child([&] {
    close(STDERR_FILENO);
    ASSERT_EQ(open((files_.path() / "own").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644), 2);
    EXPECT_NE(aclprofxStartCapture("/dev/null/captures"), 0);
  });
  ASSERT_EQ(child.Wait(), 0);
  EXPECT_EQ(fs::file_size(files_.path() / "own"), 0);
}

TEST_F(HostTest, DroppingRootLosesNothingAndCountsNothing) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  Child child([&] {
    StartStamps();
    stamps_.Mark(7);
    ASSERT_EQ(setuid(65534), 0);
    stamps_.Mark(7);
    EXPECT_OK(aclprofStop(nullptr));
    EXPECT_EQ(LossCount("stamps_not_written"), 0);
  });
  ASSERT_EQ(child.Wait(), 0);
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.stamps, 14);
  EXPECT_EQ(tally.notes, "");
}

TEST_F(HostTest, OurThreadsTakeNeitherTheCpuNorThePolicyOfTheirStarter) {
  const cpu_set_t all = CpusOf(0);
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    const sched_param real_time{1};
    const sched_param ordinary{};
    if (sched_setscheduler(0, SCHED_FIFO, &real_time) != 0) {
      ASSERT_EQ(sched_setscheduler(0, SCHED_BATCH, &ordinary), 0);
    }
    StartStamps();
  }).join();
  ASSERT_TRUE(Eventually([] { return LibraryThreads().size() == 4; }));
  for (const pid_t thread : LibraryThreadIds()) {
    const cpu_set_t cpus = CpusOf(thread);
    EXPECT_TRUE(CPU_EQUAL(&cpus, &all));
    EXPECT_EQ(sched_getscheduler(thread), SCHED_OTHER);
  }
}

TEST_F(HostTest, AnOptionPlacesOurThreads) {
  const int cpu = sched_getcpu();
  for (const char* bad : {"", "1-0", "x", "99999", "1023"})
    EXPECT_NE(aclprofxSetOption("cpus", bad), 0);
  ASSERT_OK(aclprofxSetOption("cpus", std::to_string(cpu).c_str()));
  StartStamps();
  ASSERT_TRUE(Eventually([] { return LibraryThreads().size() == 4; }));
  for (const pid_t thread : LibraryThreadIds()) {
    const cpu_set_t cpus = CpusOf(thread);
    EXPECT_TRUE(CPU_COUNT(&cpus) == 1 && CPU_ISSET(cpu, &cpus));
  }
}

}  // namespace
}  // namespace aclprof::test
