// Starting and stopping, again and again, under threads that keep stamping.
#include "harness.h"

namespace aclprof::test {
namespace {

using CyclesTest = ReliabilityTest;

struct Resources {
  size_t descriptors = Entries("/proc/self/fd").size();
  int64_t resident_bytes = StatusBytes("VmRSS:");
};

TEST_F(CyclesTest, AThousandLeakNothingAndKeepEachStampInItsOwnCapture) {
  UseSmallRings();
  OpenDevice();
  const aclsimKernel* kernel = Kernel("add");
  Launch(kernel);
  const aclprofConfig* host_only = Config(ACL_PROF_MSPROFTX, {});
  const aclprofConfig* with_device = Config(ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX);
  Numbering stamps;
  const Stamper stamper(stamps);
  const size_t threads = Entries("/proc/self/task").size();
  std::optional<Resources> warm;
  uint64_t next_unseen = 0;

  for (int cycle = 0; cycle < Scaled(1000); ++cycle) {
    SCOPED_TRACE(cycle);
    const bool uses_device = cycle % 10 == 0;
    ASSERT_OK(Init());
    const uint64_t before_start = stamps.returned;
    ASSERT_OK(aclprofStart(uses_device ? with_device : host_only));
    const uint64_t after_start = stamps.returned;
    Launch(kernel, uses_device ? 3 : 0);
    ASSERT_TRUE(Eventually([&] { return stamps.returned > after_start + 1; }));
    const uint64_t before_stop = stamps.returned;
    const fs::path capture = Stop();
    const uint64_t after_stop = stamps.returned;
    ASSERT_OK(aclprofFinalize());

    const Tally tally(capture);
    ASSERT_EQ(tally.operators, uses_device ? 3 : 0);
    ASSERT_EQ(tally.threads.size(), 1);
    const Tally::Span span = tally.threads.begin()->second;
    ASSERT_GE(span.first, std::max(before_start, next_unseen));
    ASSERT_LE(span.first, after_start + 1);
    ASSERT_GE(span.last + 1 + tally.losses[Loss::kStampsDropped], before_stop);
    ASSERT_LE(span.last, after_stop);
    ASSERT_GE(tally.accounted(), span.last + 1 - span.first);
    next_unseen = span.last + 1;
    fs::remove_all(capture);
    if (cycle == Scaled(100) - 1) warm.emplace();
  }

  const Resources last;
  EXPECT_EQ(last.descriptors, warm->descriptors);
  EXPECT_TRUE(Eventually([&] { return Entries("/proc/self/task").size() == threads; }));
  if (ACLPROF_SANITIZED) return;  // They keep freed memory.
  EXPECT_LT(last.resident_bytes - warm->resident_bytes, 2 << 20);
}

TEST_F(CyclesTest, EveryCallCanRaceWithEveryOther) {
  UseSmallRings();
  const aclprofConfig* config = Config(ACL_PROF_MSPROFTX, {});
  std::atomic<int> racing = 2;
  const auto control = [&] {
    for (int i = 0; i < 40; ++i, SleepNs(kMillisecond)) {
      Init();  // Which of the two threads succeeds is open.
      aclprofStart(config);
      SleepNs(kMillisecond);
      aclprofStop(config);
      aclprofFinalize();
    }
    --racing;
  };
  fs::current_path(out_.path());
  std::thread controllers[] = {std::thread(control), std::thread(control)};
  Numbering stamps;
  const Stamper stamper(stamps);
  while (racing != 0) {
    uint32_t range = 0;
    std::thread([&] {
      void* stamp = aclprofCreateStamp();
      aclprofRangeStart(stamp, &range);
      aclprofDestroyStamp(stamp);
    }).join();
    aclprofRangeStop(range);
    SleepNs(100 * kMicrosecond);
  }
  for (std::thread& controller : controllers) controller.join();

  uint64_t recorded = 0;
  for (const fs::path& capture : Entries(out_.path())) {
    const Tally tally(capture);
    EXPECT_EQ(tally.notes, "");
    EXPECT_EQ(tally.losses[Loss::kDamagedBytes], 0);
    recorded += tally.stamps;
  }
  EXPECT_GT(recorded, 0);
}

TEST_F(CyclesTest, AfterStopNoThreadIsLeftToWake) {
  OpenDevice();
  Launch(Kernel("add"));
  const size_t threads = Entries("/proc/self/task").size();
  ASSERT_OK(Init());
  ASSERT_OK(aclprofSetConfig(ACL_PROF_HOST_SYS, "cpu", 3));
  ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME | ACL_PROF_MSPROFTX)));
  EXPECT_GT(Entries("/proc/self/task").size(), threads);
  Stop();
  // The kernel lists a thread for a moment after it has been joined.
  EXPECT_TRUE(Eventually([&] { return Entries("/proc/self/task").size() == threads; }));
}

}  // namespace
}  // namespace aclprof::test
