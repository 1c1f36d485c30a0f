#include <random>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "capture/segment_reader.h"
#include "capture/shared_rings.h"
#include "faulty_disk.h"
#include "harness.h"

namespace aclprof::test {
namespace {

using KillTest = ReliabilityTest;

bool HasEvents(const fs::path& segment) {
  SegmentReader file = SegmentReader::Open(segment).value();
  uint64_t damaged = 0;
  while (const auto chunk = file.Next(damaged)) {
    if (chunk->header.kind == ChunkKind::kData) return true;
  }
  return false;
}

TEST_F(KillTest, EveryStampThatReturnedIsRecoveredOrCounted) {
  struct Progress {
    Numbering threads[2];
    std::atomic<bool> ready;
  };
  std::mt19937_64 random(6);
  UseSmallRings();
  int recoveries = 0;
  for (int round = 0; round < Scaled(200); ++round) {
    SCOPED_TRACE(round);
    auto& progress = Shared<Progress>();
    const bool while_stopping = round % 4 == 3;
    const int burst = 10 << random() % 7;  // The longest can overrun the rings.
    Child child([&] {
      StartStamps();
      {
        const Stamper first(progress.threads[0], burst);
        const Stamper second(progress.threads[1], burst);
        progress.ready = !while_stopping;
        SleepNs(while_stopping ? 5 * kMillisecond : 100 * kSecond);
      }
      progress.ready = true;
      Stop();
      pause();
    });
    ASSERT_TRUE(Eventually([&] { return progress.ready.load(); }));
    SleepNs(static_cast<int64_t>(random() % (while_stopping ? kMillisecond : 25 * kMillisecond)));
    ASSERT_EQ(child.Kill(), -SIGKILL);

    const Tally tally(OnlyCapture());
    const uint64_t returned = progress.threads[0].returned + progress.threads[1].returned;
    const uint64_t in_flight = while_stopping ? 0 : 2;
    ASSERT_GE(tally.accounted(), returned);
    ASSERT_LE(tally.accounted(), returned + in_flight);
    ASSERT_LE(tally.open, in_flight);
    recoveries += tally.notes.find("ended abruptly") != std::string::npos ? 1 : 0;
    // Any other process's capture can be rescuing these rings just now.
    ASSERT_TRUE(Eventually([&, capture = OnlyCapture()] {
      std::error_code error;
      fs::remove_all(capture, error);
      return !error;
    }));
  }
  EXPECT_GE(recoveries, Scaled(150));
}

TEST_F(KillTest, AChunkThatWasHalfWrittenCostsNothing) {
  Child child([&] {
    StartStamps();
    Numbering stamps;
    stamps.Push();
    ASSERT_TRUE(
        Eventually([] { return HasEvents(aclprofxGetCapturePath() / fs::path(SegmentName(0))); }));
    g_disk = Disk::kFatal;
    aclprofPop();
    Stop();
  });
  ASSERT_EQ(child.Wait(), -SIGKILL);
  const Tally tally(OnlyCapture());
  EXPECT_EQ(tally.stamps, 1);
  EXPECT_EQ(tally.open, 0);
  EXPECT_EQ(tally.losses[Loss::kDamagedBytes], 0);
}

TEST_F(KillTest, WorkersThatJustEndLeaveAboutWhatTheyRecorded) {
  constexpr int kWorkers = 20;
  std::vector<pid_t> workers;
  for (int i = 0; i < kWorkers; ++i) {
    Child child([&] {
      StartStamps();
      Numbering().Mark(10);
    });
    workers.push_back(child.pid());
    ASSERT_EQ(child.Wait(), 0);
  }
  const auto resident_in_shared_memory = [&] {
    uint64_t bytes = 0;
    std::ifstream table("/proc/sysvipc/shm");
    for (std::string line; std::getline(table, line);) {
      const std::vector<std::string> fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (absl::c_linear_search(workers, std::atoi(fields[4].c_str())))
        bytes += std::stoull(fields[14]);
    }
    return bytes;
  };
  EXPECT_LT(resident_in_shared_memory(), 1 << 20) << "each worker rescues those before it";
  EXPECT_TRUE(Eventually([&] {  // Another process can begin to rescue them, and not finish.
    RescueSharedRings();
    return resident_in_shared_memory() == 0;
  }));
  ASSERT_EQ(Entries(out_.path()).size(), kWorkers);
  for (const fs::path& capture : Entries(out_.path())) {
    EXPECT_EQ(Tally(capture).stamps, 10);
    EXPECT_LE(fs::file_size(capture / "rings"), 64 << 10);
  }
}

TEST_F(KillTest, TasksKeepTheirNames) {
  Child child([&] {
    OpenDevice();
    const uint32_t model = LoadModel(kTwoLayers);
    ASSERT_OK(Init());
    ASSERT_OK(aclprofStart(Config(ACL_PROF_TASK_TIME)));
    Execute(model, 50);
    // Adding a consumer waits until finished work has left the driver's buffers.
    ASSERT_OK(aclprofxSetOption("subscribe_during_capture", "on"));
    const Subscriber subscriber;
    ASSERT_OK(aclprofModelSubscribe(model, subscriber.config()));
    raise(SIGKILL);
  });
  ASSERT_EQ(child.Wait(), -SIGKILL);
  const Recorded recorded(OnlyCapture());
  ASSERT_EQ(recorded.operators.size(), 100);
  EXPECT_EQ(recorded.operators.back().name, "relu");
}

}  // namespace
}  // namespace aclprof::test
