#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "absl/cleanup/cleanup.h"
#include "base/file.h"
#include "capture/chunk.h"
#include "capture/shared_rings.h"
#include "faulty_disk.h"
#include "harness.h"

namespace aclprof::test {
namespace {

using testing::HasSubstr;

class DiskTest : public ReliabilityTest {
 protected:
  // More than the rings hold.
  static constexpr int kMany = ACLPROF_SANITIZED ? 35'000 : 100'000;

  DiskTest() { UseSmallRings(); }

  static constexpr char kNoMounts[] = "needs the right to mount a tmpfs in a private namespace";

  ~DiskTest() override { umount2(out_.path().c_str(), MNT_DETACH); }

  // Of 3 MiB.
  bool MountSmallDisk() const {
    return unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, "") == 0 &&
           mount("tmpfs", out_.path().c_str(), "tmpfs", 0, "size=3m") == 0;
  }

  // Stop must fail, and name the cause and the number of stamps that it cost. Returns that number.
  static uint64_t StopWithLoss(const char* cause) {
    EXPECT_NE(aclprofStop(nullptr), ACL_SUCCESS);
    const uint64_t lost = LossCount("stamps_not_written");
    EXPECT_THAT(aclprofxGetLastError(), HasSubstr(cause));
    EXPECT_THAT(aclprofxGetLastError(), HasSubstr(std::to_string(lost) + " ranges and marks"));
    return lost;
  }

  void ExpectAllAccountedFor(uint64_t not_written) const {
    const Tally tally(OnlyCapture());
    EXPECT_EQ(tally.accounted(), stamps_.returned);
    EXPECT_EQ(tally.losses[Loss::kStampsNotWritten], not_written);
    EXPECT_EQ(tally.losses[Loss::kStampsDropped], LossCount("stamps_dropped"));
    EXPECT_EQ(tally.losses[Loss::kDamagedBytes], 0);
  }

  // Permissions do not bind the superuser.
  auto BecomeOrdinaryUser() const {
    constexpr uid_t kNobody = 65534;
    const uid_t before = geteuid();
    if (before == 0) {
      EXPECT_EQ(chown(out_.path().c_str(), kNobody, kNobody), 0);
      EXPECT_EQ(seteuid(kNobody), 0);
    }
    return absl::MakeCleanup([before] { EXPECT_EQ(seteuid(before), 0); });
  }

  Numbering stamps_;
};

TEST_F(DiskTest, ARealFullDiskRaisesNoSignalAndItsLossIsCounted) {
  if (!MountSmallDisk()) GTEST_SKIP() << kNoMounts;
  WaitInsteadOfDropping();
  StartStamps();
  stamps_.Mark(kMany);
  ASSERT_FALSE(WriteFile(OnlyCapture() / "filler", std::string(3 << 20, 'x')).ok());
  stamps_.Mark(kMany);
  ExpectAllAccountedFor(StopWithLoss("No space left"));
}

TEST_F(DiskTest, ACaptureLeavesATenthOfTheDiskFree) {
  if (!MountSmallDisk()) GTEST_SKIP() << kNoMounts;
  WaitInsteadOfDropping();
  StartStamps();
  while (LossCount("stamps_not_written") < kMany) stamps_.Mark(kMany / 10);
  ExpectAllAccountedFor(StopWithLoss("kept for others"));
  EXPECT_THAT(fs::space(out_.path()).available,
              testing::AllOf(testing::Gt((3 << 20) / 11), testing::Lt((3 << 20) / 5)));
}

TEST_F(DiskTest, ACaptureWithALimitGivesUpItsBeginningInstead) {
  if (!MountSmallDisk()) GTEST_SKIP() << kNoMounts;
  WaitInsteadOfDropping();
  ASSERT_OK(aclprofxSetOption("storage_limit", "8MB"));
  StartStamps();
  while (fs::exists(OnlyCapture() / SegmentName(0))) stamps_.Mark(kMany / 10);
  const Tally tally(Stop());
  EXPECT_EQ(tally.threads.begin()->second.last + 1, stamps_.returned);
  EXPECT_GT(fs::space(out_.path()).available, (3 << 20) / 11);
}

// A write to such a mapping can wait for the file system's journal.
TEST_F(DiskTest, NoFileOfTheCaptureIsMapped) {
  StartStamps();
  std::stringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  EXPECT_THAT(maps.str(), testing::Not(HasSubstr(out_.path().native())));
  EXPECT_THAT(maps.str(), testing::Not(HasSubstr("/dev/shm")));
}

TEST_F(DiskTest, AFrozenDiskHoldsUpNoFirstStampAndLosesNone) {
  Child child([&] {
    setenv("ACLPROF_OUTPUT", out_.path().c_str(), 1);
    g_disk = Disk::kFrozen;
    stamps_.Mark(7);
    // On a busy machine, the capture's files may not exist yet.
    ASSERT_TRUE(Eventually([] { return g_disk_writes > 0; }));
  });
  ASSERT_EQ(child.Wait(), 0);
  RescueSharedRings();
  EXPECT_EQ(Tally(OnlyCapture()).stamps, 7);
}

TEST_F(DiskTest, ADiskThatStaysFullLeavesTheCountInTheRings) {
  StartStamps();
  g_disk = Disk::kFull;
  stamps_.Mark(kMany);
  ExpectAllAccountedFor(StopWithLoss("No space left"));
}

TEST_F(DiskTest, WritingResumesWhenThereIsRoomAgain) {
  WaitInsteadOfDropping();
  StartStamps();
  g_disk = Disk::kFull;
  stamps_.Mark(kMany);
  g_disk = Disk::kSound;
  stamps_.Mark(kMany);
  const uint64_t lost = StopWithLoss("No space left");
  EXPECT_LE(lost, kMany);
  ExpectAllAccountedFor(lost);
}

TEST_F(DiskTest, WhatWaitsForAFullDiskDoesNotPileUp) {
  WaitInsteadOfDropping();
  StartStamps();
  g_disk = Disk::kFull;
  while (g_disk_writes < Scaled(200)) stamps_.Mark(1000);
  EXPECT_LT(g_last_write_bytes, 8 << 10);
  StopWithLoss("No space left");
}

TEST_F(DiskTest, ALimitOnFileSizesRaisesNoSignal) {
  const rlimit limit{16 << 10, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  WaitInsteadOfDropping();
  StartStamps();
  stamps_.Mark(kMany);
  const uint64_t lost = StopWithLoss("too large");
  EXPECT_EQ(Tally(OnlyCapture()).stamps + lost, kMany);
}

TEST_F(DiskTest, ADeletedDirectoryCountsAsAllLost) {
  WaitInsteadOfDropping();
  StartStamps();
  stamps_.Mark(kMany);
  fs::remove_all(out_.path());
  stamps_.Mark(kMany);
  EXPECT_EQ(StopWithLoss("was deleted"), 2 * kMany);
}

TEST_F(DiskTest, FinalizeReportsLossToo) {
  StartStamps();
  stamps_.Mark(7);
  fs::remove_all(out_.path());
  EXPECT_NE(aclprofFinalize(), ACL_SUCCESS);
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("7 ranges and marks"));
}

TEST_F(DiskTest, ChangingTheWorkingDirectoryLosesNothing) {
  fs::current_path(out_.path());
  ASSERT_OK(aclprofxSetOption("flags", "msproftx"));
  ASSERT_OK(aclprofxStartCapture("."));
  stamps_.Mark(7);
  fs::current_path("/");
  EXPECT_OK(aclprofxStopCapture());
  ExpectAllAccountedFor(0);
}

TEST_F(DiskTest, AReadOnlyDirectoryFailsStart) {
  const auto restore = BecomeOrdinaryUser();
  fs::permissions(out_.path(), fs::perms::owner_write, fs::perm_options::remove);
  ASSERT_OK(Init());
  EXPECT_EQ(aclprofStart(Config(ACL_PROF_MSPROFTX, {})), ACL_ERROR_INVALID_FILE);
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("Permission denied"));
  EXPECT_TRUE(Eventually([] { return LibraryThreads().empty(); }));
}

TEST_F(DiskTest, ADirectoryThatTurnsReadOnlyCostsTheSegmentsThatItRefuses) {
  const auto restore = BecomeOrdinaryUser();
  WaitInsteadOfDropping();
  ASSERT_OK(aclprofxSetOption("storage_limit", "4MB"));
  StartStamps();
  fs::permissions(OnlyCapture(), fs::perms::owner_write, fs::perm_options::remove);
  ASSERT_TRUE(Eventually([&] {
    stamps_.Mark(kMany / 10);
    return LossCount("stamps_not_written") != 0;
  }));
  ExpectAllAccountedFor(StopWithLoss("Permission denied"));
  fs::permissions(OnlyCapture(), fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(DiskTest, AFrozenDiskHoldsUpNeitherStampsNorStop) {
  StartStamps();
  g_disk = Disk::kFrozen;
  stamps_.Mark(kMany);
  // Each pass of the collector now has more drops to tell of.
  for (int i = 0; i < 150; ++i, SleepNs(10 * kMillisecond)) stamps_.Mark();
  EXPECT_NE(aclprofStop(nullptr), ACL_SUCCESS);
  EXPECT_THAT(aclprofxGetLastError(), HasSubstr("has not answered"));
  EXPECT_THAT(aclprofxGetLastError(),
              HasSubstr(std::to_string(LossCount("stamps_dropped")) + " ranges and marks dropped"));

  g_disk_writes = 0;
  g_disk = Disk::kSound;
  ASSERT_TRUE(Eventually([] { return LibraryThreads().empty(); }));
  EXPECT_LT(g_disk_writes, 80) << "what waits for the disk must not grow with time";
  ExpectAllAccountedFor(0);
}

TEST_F(DiskTest, WhatAFrozenDiskNeverTookIsRecoveredAfterExit) {
  Child child([&] {
    StartStamps();
    g_disk = Disk::kFrozen;
    stamps_.Mark(kMany);
    std::exit(3);
  });
  ASSERT_EQ(child.Wait(), 3);
  const Tally tally(OnlyCapture());
  EXPECT_GT(tally.stamps, 0);
  EXPECT_EQ(tally.accounted(), kMany);
}

}  // namespace
}  // namespace aclprof::test
