#include "collector/channel_poller.h"

#include <chrono>
#include <map>

#include "collector/gates.h"
#include "collector/ring_writer.h"
#include "format/channel_framer.h"

namespace aclprof {
namespace {

constexpr size_t kReadBytes = 256 << 10;
constexpr size_t kBatchBytes = 4 << 10;  // Little of a page is wasted when one does not fit.
// The driver's buffer can absorb a short wait for the collector. After that, a counted drop here is
// better than a silent overrun there.
constexpr int kPatienceMs = 20;
constexpr auto kStuckAfter = std::chrono::seconds(3);

absl::Status StuckError() {
  return absl::DeadlineExceededError(
      "a read from the driver has not returned; device records are missing");
}

}  // namespace

class ChannelPoller::State {
 public:
  State(const Symbols& symbols, Collector& collector) : symbols_(symbols), collector_(&collector) {}

  // Runs `action` with the lock, unless a read that is stuck has it.
  absl::Status Locked(absl::FunctionRef<void()> action) {
    // The system clock, because ThreadSanitizer does not follow a timed lock on the steady one.
    const auto patience = stuck_ ? std::chrono::seconds(0) : kStuckAfter;
    const std::unique_lock lock(mutex_, std::chrono::system_clock::now() + patience);
    stuck_ = !lock.owns_lock();
    if (stuck_) return StuckError();
    action();
    return absl::OkStatus();
  }

  void Poll() {
    while (!stopping()) {
      driver::PollEntry ready[16];
      // It returns at once while no channel is started.
      if (symbols_.poll_channels(ready, std::size(ready), 1) < 0) SleepNs(kMillisecond / 4);
      // Wake-ups are edge-triggered and can go astray, so every channel is read every time.
      for (bool more = true; more && !stopping();) {
        const std::lock_guard lock(mutex_);
        more = ReadRound();
      }
    }
  }

  // Bounded, because a busy device never lets its channels run dry.
  void ReadBuffered() {
    const std::lock_guard lock(mutex_);
    const int64_t deadline = HostNs() + kSecond;
    while (ReadRound() && HostNs() < deadline) {
    }
  }

  absl::Status Await(Thread& reader) {
    stuck_ = !reader.Join(std::chrono::nanoseconds(kStuckAfter).count());
    return stuck_ ? StuckError() : absl::OkStatus();
  }

  // One read of each channel, so that none runs far ahead. Returns whether any had something.
  bool ReadRound() {
    bool any = false;
    for (auto& [key, framer] : framers) {
      const uint32_t device = key.first;
      const driver::Channel channel = key.second;
      const Bytes bytes = DriverDevice(symbols_, device).Read(channel, {buffer_.get(), kReadBytes});
      if (bytes.empty() || stopping()) continue;
      any = true;
      const size_t record_bytes = framer.record_bytes();
      framer.Feed(bytes, [&](Bytes records) { Keep(device, channel, record_bytes, records); });
      CountSkipped(framer);
    }
    if (any) {
      const std::lock_guard lock(collector_mutex_);
      if (collector_ != nullptr) collector_->Notify();
    }
    return any;
  }

  static void CountSkipped(ChannelFramer& framer) {
    const uint64_t skipped = framer.TakeSkippedBytes();
    if (skipped == 0) return;
    if (const PoolRef pool = PoolRef::Acquire(g_gates.channels)) {
      pool->CountLoss(Loss::kDeviceBytesSkipped, skipped);
    }
  }

  void Stop() {
    stopping_.store(true, std::memory_order_relaxed);
    const std::lock_guard lock(collector_mutex_);
    collector_ = nullptr;
  }

  bool stuck() const { return stuck_; }

  std::map<std::pair<uint32_t, driver::Channel>, ChannelFramer> framers;

 private:
  bool stopping() const { return stopping_.load(std::memory_order_relaxed); }

  void Keep(uint32_t device, driver::Channel channel, size_t record_bytes, Bytes records) {
    int patience = kPatienceMs;
    const size_t batch_bytes = kBatchBytes / record_bytes * record_bytes;
    while (!records.empty()) {
      const auto size = static_cast<uint16_t>(std::min(records.size(), batch_bytes));
      const RingWriter::Room room = ring_.MakeRoom(g_gates.channels, rings::RecordSize(size));
      if (room == RingWriter::Room::kClosed) return;
      const bool crowded = room == RingWriter::Room::kFull ||
                           (room == RingWriter::Room::kOnNewPage && ring_.pool()->MostlyFull());
      if (crowded && patience-- > 0) {
        SleepNs(kMillisecond);
        continue;
      }
      if (room == RingWriter::Room::kFull) {
        return ring_.CountLoss(Loss::kDeviceRecordsDropped, records.size() / record_bytes);
      }
      ring_.Write({rings::Kind::kChannel, static_cast<uint8_t>(channel), size, device},
                  records.data());
      records = records.subspan(size);
    }
  }

  const Symbols& symbols_;
  std::timed_mutex mutex_;  // Guards the framers, the buffer and the ring.
  std::unique_ptr<uint8_t[]> buffer_ = std::make_unique_for_overwrite<uint8_t[]>(kReadBytes);
  RingWriter ring_{0};
  bool stuck_ = false;                  // The owner's, not the poller's.
  std::atomic<bool> stopping_ = false;  // Relaxed: it publishes nothing.
  std::mutex collector_mutex_;          // A poller that was given up can outlive the collector.
  Collector* collector_;
};

ChannelPoller::ChannelPoller(const Symbols& symbols, Collector& collector)
    : state_(std::make_shared<State>(symbols, collector)),
      thread_("aclprof-device", [state = state_] { state->Poll(); }) {}

ChannelPoller::~ChannelPoller() {
  state_->Stop();
  thread_.Join(state_->stuck() ? 0 : 2 * kSecond);
}

absl::Status ChannelPoller::Add(const DeviceInfo& device, driver::Channel channel) {
  return state_->Locked([&] {
    state_->framers.insert_or_assign({device.id, channel}, ChannelFramer(channel, device));
  });
}

absl::Status ChannelPoller::Remove(uint32_t device, driver::Channel channel) {
  return state_->Locked([&] {
    auto node = state_->framers.extract({device, channel});
    if (node.empty()) return;
    node.mapped().DropTail();
    State::CountSkipped(node.mapped());
  });
}

absl::Status ChannelPoller::ReadAll() {
  // On a thread that can be left behind, since this read can be the one that sticks.
  if (state_->stuck()) return state_->Locked([] {});
  Thread reader("aclprof-flush", [state = state_] { state->ReadBuffered(); });
  return state_->Await(reader);
}

void ChannelPoller::BetweenReads(absl::FunctionRef<void()> action) {
  if (!state_->Locked(action).ok()) action();
}

}  // namespace aclprof
