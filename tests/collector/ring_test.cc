#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <semaphore>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "capture/recovery.h"
#include "collector/collector.h"
#include "collector/stamp_clock.h"
#include "collector/thread_ring.h"

namespace aclprof {
namespace {

using testing::ElementsAre;

StampLabel Saying(std::string_view message) {
  StampLabel label;
  label.SetMessage(message);
  return label;
}

// Spells each stamp as "<depth or id><message>", and each pop as "<depth>)".
struct StampLog : Consumer {
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override {
    for (const Stamp& stamp : stamps) {
      by_thread[thread].push_back(
          absl::StrCat(stamp.id, HasLabel(stamp.kind) ? Absl(labels[stamp.label].message) : ")"));
    }
  }
  void OnReport(reporter::Call, bool, Bytes record) override {
    reports.emplace_back(AsText(record));
  }
  void OnLoss(Loss cause, uint64_t count) override { losses[cause] += count; }

  std::vector<std::string> reports;
  std::map<uint32_t, std::vector<std::string>> by_thread;
  LossCounts losses;
};

class RingTest : public testing::Test {
 protected:
  void Start(PoolRef pool) {
    ChooseStampClock();
    EXPECT_TRUE(collector_.Start(std::move(pool)).ok());
    collector_.Add(log_);
    collector_.SetStampsOpen(true);
  }
  void StartSmall(bool lossless = false) { Start(*PagePool::InMemory({0, lossless})); }

  void Stop() {
    collector_.Remove(log_);
    collector_.Stop();
  }

  // Marks until the pool is full, and returns how many went in. The collector must be held up.
  static size_t Fill(ThreadRing& ring) {
    size_t count = 0;
    while (ring.Begin(StampKind::kMark, 0, Saying("filler"))) ++count;
    return count;
  }

  Collector collector_;
  StampLog log_;
};

// The few pages go round hundreds of times, with the collector racing the producers.
TEST_F(RingTest, EveryThreadsRecordsArriveWholeAndInOrder) {
  constexpr uint32_t kEach = 50'000;
  StartSmall(true);
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      ThreadRing& ring = *ThisThreadRing::Get();
      for (uint32_t i = 0; i < kEach; ++i) {
        const StampLabel label = Saying(absl::StrCat("m", i % 1000));
        if (!ring.TryBegin(g_gates.stamps, StampKind::kMark, i, label)) {
          ring.Begin(StampKind::kMark, i, label);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  Stop();
  ASSERT_EQ(log_.by_thread.size(), threads.size());
  for (const auto& [thread, stamps] : log_.by_thread) {
    ASSERT_EQ(stamps.size(), kEach);
    for (uint32_t i = 0; i < kEach; ++i) ASSERT_EQ(stamps[i], absl::StrCat(i, "m", i % 1000));
  }
}

// With more threads than a quarter of the pages, each loses its page whenever it rests.
TEST_F(RingTest, ThreadsThatLoseTheirPagesToTheCollectorLoseNoRecord) {
  constexpr uint32_t kEach = 300;
  StartSmall(true);
  std::vector<std::thread> threads(12);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      ThreadRing& ring = *ThisThreadRing::Get();
      for (uint32_t i = 0; i < kEach; ++i) {
        if (!ring.TryBegin(g_gates.stamps, StampKind::kMark, i, Saying("m"))) {
          ring.Begin(StampKind::kMark, i, Saying("m"));
        }
        SleepNs(i % 7 * kMillisecond / 2);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  Stop();
  ASSERT_EQ(log_.by_thread.size(), threads.size());
  for (const auto& [thread, stamps] : log_.by_thread) {
    ASSERT_EQ(stamps.size(), kEach);
    for (uint32_t i = 0; i < kEach; ++i) ASSERT_EQ(stamps[i], absl::StrCat(i, "m"));
  }
}

TEST_F(RingTest, TheLastPagesAreKeptForTheDevice) {
  Start(*PagePool::InMemory({.bytes = 2 << 20}));
  ThreadRing ring;
  RingWriter device(RingWriter::kDeviceThread);
  collector_.Drain([&] {
    Fill(ring);
    EXPECT_EQ(device.MakeRoom(g_gates.channels, 64), RingWriter::Room::kOnNewPage);
  });
  Stop();
}

TEST_F(RingTest, TakingAQuarterOfThePagesWakesADozingCollector) {
  const PoolRef pool = *PagePool::InMemory({.bytes = 2 << 20});
  std::counting_semaphore ticks(0);
  Ticker sleeper;
  const auto tick = [&] { return ticks.release(), Ticker::kUntilWoken; };
  ASSERT_TRUE(sleeper.Start("sleeper", tick).ok());
  ticks.acquire();
  pool->WakeWhenFilling(&sleeper);
  for (uint32_t i = 0; i < pool->page_count() / 5; ++i) pool->Borrow(false);
  EXPECT_FALSE(ticks.try_acquire_for(std::chrono::milliseconds(20)));
  for (uint32_t i = 0; i < pool->page_count() / 5; ++i) pool->Borrow(false);
  EXPECT_TRUE(ticks.try_acquire_for(std::chrono::seconds(60)));
}

TEST_F(RingTest, AFullRingDropsWholeRangesAndStillEndsTheOthers) {
  StartSmall();
  ThreadRing ring;
  size_t fillers = 0;
  collector_.Drain([&] {
    ring.Push(Saying("kept"));
    fillers = Fill(ring);
    ring.Push(Saying("dropped"));
  });
  collector_.Drain([] {});
  ring.Push(Saying("inner"));
  collector_.Drain([&] {
    fillers += Fill(ring);
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(ring.Pop());
    EXPECT_FALSE(ring.Pop());
  });
  Stop();

  std::vector<std::string>& stamps = log_.by_thread.begin()->second;
  EXPECT_EQ(std::erase(stamps, "0filler"), fillers);
  EXPECT_THAT(stamps, ElementsAre("1kept", "3inner", "3)", "1)"));
  EXPECT_EQ(log_.losses[Loss::kStampsDropped], 3);  // The range, and the end of each Fill.
  EXPECT_EQ(log_.losses[Loss::kRangeEndsDropped], 0);
}

TEST_F(RingTest, ReportsOfEverySizeArriveWhole) {
  StartSmall(true);
  ThreadRing ring;
  std::vector<std::string> sent;
  for (size_t size = sizeof(reporter::InfoHead); size <= 300; ++size) {
    std::vector<uint8_t> record(size);  // No longer, so that a sanitizer sees a read past it.
    std::iota(record.begin(), record.end(), static_cast<uint8_t>(size));
    ring.Report(reporter::Call::kAdditional, record.data(), size);
    sent.emplace_back(AsText(record));
  }
  Stop();
  EXPECT_EQ(log_.reports, sent);
}

TEST_F(RingTest, AThreadFollowsTheCollectorToANewPool) {
  StartSmall();
  ThreadRing ring;
  ring.Begin(StampKind::kMark, 1, Saying("same"));
  collector_.SwitchPool(*PagePool::InMemory({}), nullptr);
  EXPECT_FALSE(ring.TryBegin(g_gates.stamps, StampKind::kMark, 2, Saying("same")));
  ring.Begin(StampKind::kMark, 2, Saying("same"));
  Stop();
  EXPECT_FALSE(ring.Begin(StampKind::kMark, 3, Saying("same")));
  EXPECT_THAT(log_.by_thread.begin()->second, ElementsAre("1same", "2same"));
}

TEST_F(RingTest, RecoveryGivesWhatLiesBeyondTheLastMark) {
  const CaptureInfo capture{.pid = static_cast<uint32_t>(getpid()), .start_ns = HostNs()};
  absl::StatusOr<PoolRef> pool = PagePool::Shared({}, capture, "/nowhere");
  ASSERT_TRUE(pool.ok()) << pool.status();
  Start(*pool);
  ThreadRing ring;
  ring.Begin(StampKind::kMark, 1, Saying("label"));
  const rings::PageHeader& header = (*pool)->page(0).header;
  const PageMark written{0, header.serial, header.committed};
  ring.Begin(StampKind::kMark, 2, Saying("label"));
  (*pool)->CountLoss(Loss::kStampsDropped, 5);

  LossCounts in_segments;
  in_segments[Loss::kStampsDropped] = 2;
  StampLog recovered;
  EXPECT_TRUE(FindSharedRings(capture).value().recording);
  (*pool)->shared()->Leave();
  RecoverRings(AsBytes(FindSharedRings(capture).value().file), {&written, 1}, in_segments,
               recovered);
  (*pool)->shared()->Remove();
  Stop();
  EXPECT_THAT(recovered.by_thread.begin()->second, ElementsAre("2label"));
  EXPECT_EQ(recovered.losses[Loss::kStampsDropped], 3);
}

TEST(AnchoringTest, KeepsTheMiddleOfTheNarrowestBracket) {
  std::deque<int64_t> times = {0, 90, 100, 150, 200, 210, 300, 380, 400, 402};
  uint64_t reads = 0;
  const auto anchor = TakeAnchor(
      0, 50e6,
      [&] {
        const int64_t now = times.front();
        times.pop_front();
        return now;
      },
      [&] { return ++reads < 5 ? std::optional(reads) : std::nullopt; });
  ASSERT_TRUE(anchor.has_value());
  EXPECT_EQ(anchor->ticks, 3);
  EXPECT_EQ(anchor->host_ns, 205);
  EXPECT_EQ(anchor->error_ns, 5);
}

}  // namespace
}  // namespace aclprof
