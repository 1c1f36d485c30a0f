#include <latch>

#include "faulty_disk.h"
#include "harness.h"

namespace aclprof::test {
namespace {

// The C library reuses stacks this small, which makes a thread several times cheaper to start.
void UseSmallStacks() {
  if (ACLPROF_SANITIZED) return;  // They keep much of their own on a thread's stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

class MemoryTest : public ReliabilityTest {
 protected:
  // The peak counts the rings, the heap, the library's threads and its code.
  void ExpectWithinCap(uint64_t offered) {
    const fs::path capture = Stop();
    const int64_t grown = StatusBytes("VmHWM:") - resident_before_;
    std::printf("peak growth: %.1f MiB\n", static_cast<double>(grown) / (1 << 20));
    if (!ACLPROF_SANITIZED) {  // Their own memory would be most of it.
      EXPECT_LT(grown, 64 << 20);
    }
    const Tally tally(capture);
    EXPECT_GT(tally.stamps, 0);
    EXPECT_EQ(tally.accounted(), offered);
  }

  const int64_t resident_before_ = StatusBytes("VmRSS:");
  Numbering stamps_;
};

TEST_F(MemoryTest, TenMillionDistinctMessagesStayWithinTheCap) {
  WaitInsteadOfDropping();
  StartStamps();
  stamps_.Mark(ACLPROF_SANITIZED ? 50'000 : 10'000'000);
  ExpectWithinCap(stamps_.returned);
  EXPECT_EQ(LossCount("stamps_dropped"), 0);
}

TEST_F(MemoryTest, FullRingsBehindAFrozenDiskStayWithinTheCap) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own memory hides the library's";
  StartStamps();
  g_disk = Disk::kFrozen;
  while (LossCount("stamps_dropped") == 0) stamps_.Mark(10'000);
  g_disk = Disk::kSound;
  ExpectWithinCap(stamps_.returned);
}

TEST_F(MemoryTest, AHundredThousandShortLivedThreadsStayWithinTheCap) {
  constexpr int kThreads = ACLPROF_SANITIZED ? 250 : 100'000;
  constexpr int kBatch = 250;
  WaitInsteadOfDropping();
  StartStamps();
  UseSmallStacks();
  for (int started = 0; started < kThreads; started += kBatch) {
    std::vector<std::jthread> threads(kBatch);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        EXPECT_OK(aclprofPush(Stamp("request")));
        EXPECT_OK(aclprofPop());
      });
    }
  }
  ExpectWithinCap(kThreads);
}

TEST_F(MemoryTest, AMillionPushesNeverPoppedStayWithinTheCap) {
  StartStamps();
  for (int i = 0; i < Scaled(1'000'000); ++i) stamps_.Push();
  ExpectWithinCap(stamps_.returned);
}

// Each live thread keeps a page. With none left, waiting for one would be waiting for ever.
TEST_F(MemoryTest, MoreLiveThreadsThanPagesDropEvenInLosslessMode) {
  constexpr int kThreads = 100;
  UseSmallRings();
  WaitInsteadOfDropping();
  StartStamps();
  std::atomic<int> stamped = 0;
  std::latch release(1);
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Numbering().Mark();
      ++stamped;
      release.wait();
    });
  }
  EXPECT_TRUE(Eventually([&] { return stamped == kThreads; }));
  release.count_down();
  threads.clear();
  ExpectWithinCap(kThreads);
}

}  // namespace
}  // namespace aclprof::test
