#include <latch>

#include "absl/strings/str_format.h"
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

TEST_F(MemoryTest, RescuingTheFullRingsOfAnotherProcessTakesNoRoom) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own memory hides the library's";
  Child child([&] {
    StartStamps();
    g_disk = Disk::kFrozen;
    while (LossCount("stamps_dropped") == 0) stamps_.Mark(10'000);
  });
  ASSERT_EQ(child.Wait(), 0);
  const fs::path dead = OnlyCapture();
  const int64_t before = StatusBytes("VmHWM:");
  RescueSharedRings();
  EXPECT_LT(StatusBytes("VmHWM:") - before, 4 << 20);
  ASSERT_TRUE(Eventually([&] { return fs::exists(dead / "rings"); }));
  EXPECT_GT(fs::file_size(dead / "rings"), 16 << 20);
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

// The rings have 63 pages.
TEST_F(MemoryTest, IdleThreadsGiveTheirPagesBackAndCanGoOn) {
  constexpr int kThreads = 200;
  UseSmallRings();
  WaitInsteadOfDropping();
  UseSmallStacks();
  OpenDevice();
  ASSERT_OK(aclprofxStartCapture(out_.path().c_str()));
  std::latch idle(kThreads);
  std::latch release(1);
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Stamp stamp("waits for work");
      EXPECT_OK(aclprofPush(stamp));
      idle.count_down();
      release.wait();
      EXPECT_OK(aclprofMark(stamp));
      EXPECT_OK(aclprofPop());
    });
  }
  idle.wait();
  Launch(Kernel("add"), 1000);
  release.count_down();
  threads.clear();
  ASSERT_OK(aclprofxStopCapture());
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.stamps, 2 * kThreads);
  EXPECT_EQ(tally.open, 0);
  EXPECT_EQ(tally.operators, 1000);
  EXPECT_THAT(tally.losses.counts, testing::Each(0));
}

TEST_F(MemoryTest, TheRingsMemoryComesBackAfterABacklog) {
  if (ACLPROF_SANITIZED) GTEST_SKIP() << "a sanitizer's own memory hides the library's";
  StartStamps();
  g_disk = Disk::kFrozen;
  while (LossCount("stamps_dropped") == 0) stamps_.Mark(10'000);
  EXPECT_GT(StatusBytes("RssShmem:"), 24 << 20);
  g_disk = Disk::kSound;
  EXPECT_TRUE(Eventually([] { return StatusBytes("RssShmem:") < 2 << 20; }));
}

TEST_F(MemoryTest, ShapesThatNeverRepeatGoOnBeingGivenWithinTheCap) {
  constexpr uint32_t kShapes = ACLPROF_SANITIZED ? 30'000 : 300'000;
  setenv("ACLSIM_PACE", "0", 1);
  WaitInsteadOfDropping();
  OpenDevice();
  ASSERT_OK(aclprofxStartStats());
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
  ASSERT_OK(aclprofxDeviceSubscribe(0, config));
  std::string first(80, 0);
  for (uint32_t done = 0, batch = 5000; done < kShapes; done += batch) {
    for (uint32_t tokens = done + 1; tokens <= done + batch; ++tokens) {
      const std::string text = absl::StrFormat(
          R"(name: "fc" tbe { duration_us: 1 input { shape: [%1$d, 8] } output { shape: [%1$d] } })",
          tokens);
      aclsimKernel* kernel = nullptr;
      ASSERT_EQ(
          aclsimCreateKernelFromText(text.c_str(), &kernel) | aclsimLaunchKernel(kernel, stream_),
          0);
      aclsimDestroyKernel(kernel);
    }
    ASSERT_EQ(aclrtSynchronizeStream(stream_), 0);
    for (uint32_t tokens = done + 1; tokens <= done + batch; ++tokens) {
      char record[80];
      aclprofxOp op{sizeof(op)};
      ASSERT_EQ(read(ends[0], record, sizeof(record)), sizeof(record));
      ASSERT_OK(aclprofxGetOp(record, sizeof(record), 0, &op));
      ASSERT_EQ(op.tensorCount, 2) << tokens;
      ASSERT_EQ(op.tensors[0].shape[0], tokens);
      if (tokens == 1 || tokens == kShapes / 2) first.append(record, sizeof(record));
    }
  }
  ASSERT_OK(aclprofxDeviceUnSubscribe(0));
  ASSERT_OK(aclprofxStopStats());
  aclprofDestroySubscribeConfig(config);
  if (ACLPROF_SANITIZED) return;
  EXPECT_LT(StatusBytes("VmHWM:") - resident_before_, 64 << 20);

  // The first shapes are kept for good. Later ones expire, and leave the name.
  aclprofxOp op{sizeof(op)};
  ASSERT_OK(aclprofxGetOp(first.data(), first.size(), 1, &op));
  EXPECT_EQ(op.tensors[0].shape[0], 1);
  ASSERT_OK(aclprofxGetOp(first.data(), first.size(), 2, &op));
  EXPECT_STREQ(op.name, "fc");
  EXPECT_EQ(op.tensorCount, 0);
  EXPECT_EQ(LossCount("shapes_expired"), 1);
}

class ReloadTest : public MemoryTest, public testing::WithParamInterface<std::tuple<bool, bool>> {
 protected:
  uint32_t Build(bool captured) {
    constexpr int kTasks = 40;
    std::string text;
    for (int i = 0; i < kTasks / 2; ++i) text += kTwoLayers;
    if (!captured) return LoadModel(text);
    uint32_t model = 0;
    EXPECT_EQ(aclsimBeginCapture(stream_), 0);
    for (int i = 0; i < kTasks; ++i) EXPECT_EQ(aclsimLaunchKernel(kernel_, stream_), 0);
    EXPECT_EQ(aclsimEndCapture(stream_, &model), 0);
    return model;
  }

  const aclsimKernel* kernel_ = Kernel("add");
};

// What a new capture is told at its start is what the process still remembers.
TEST_P(ReloadTest, GraphsThatAreGoneAreForgottenAndTheOthersKeepTheirNames) {
  const auto [captured, unloads_while_recording] = GetParam();
  setenv("ACLSIM_PACE", "0", 1);
  OpenDevice();
  ASSERT_OK(aclprofxStartStats());
  const uint32_t lasting = Build(captured);
  for (int i = 0; i < Scaled(500); ++i) {
    const uint32_t model = Build(captured);
    ASSERT_OK(unloads_while_recording ? 0 : aclprofxStopStats());
    ASSERT_EQ(aclmdlUnload(model), 0);
    ASSERT_OK(unloads_while_recording ? 0 : aclprofxStartStats());
    ASSERT_EQ(LossCount("names_dropped"), 0);  // This also gives the collector a pass.
  }
  ASSERT_OK(aclprofxStartCapture(out_.path().c_str()));
  Execute(lasting);
  ASSERT_OK(aclprofxStopCapture());
  ASSERT_OK(aclprofxStopStats());

  struct Tracks : RecordSink {
    void OnReport(ReportKind, bool persistent, Bytes) override { count += persistent ? 1 : 0; }
    size_t count = 0;
  } reports;
  ASSERT_TRUE(OpenCapture(OnlyCapture()).value()->Read(reports, {}).ok());
  EXPECT_LT(reports.count, 6000) << "all 500 graphs have over 60,000";
  const Recorded capture(OnlyCapture());
  ASSERT_EQ(capture.operators.size(), 40);
  for (const Recorded::NamedTask& task : capture.operators) EXPECT_NE(task.type, "");
  EXPECT_THAT(capture.losses.counts, testing::Each(0));
}

INSTANTIATE_TEST_SUITE_P(Memory, ReloadTest, testing::Combine(testing::Bool(), testing::Bool()));

}  // namespace
}  // namespace aclprof::test
