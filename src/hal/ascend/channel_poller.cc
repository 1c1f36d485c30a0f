#include "hal/ascend/channel_poller.h"

#include <condition_variable>
#include <map>

#include "ascend/channel_framer.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "collector/gates.h"
#include "collector/ring_writer.h"

namespace aclprof {
namespace {

constexpr size_t kReadBytes = 256 << 10;
// The pause between two reads doubles while each finds a small part of what a channel can hold.
constexpr int64_t kShortestPauseNs = 2 * kMillisecond;
constexpr int64_t kLongestPauseNs = 8 * kMillisecond;
constexpr size_t kLittleBytes = 128 << 10;
constexpr size_t kBatchBytes = 4 << 10;  // Little of a page is wasted when one does not fit.
// The driver's buffer can absorb a short wait for the collector. After that, a counted drop here is
// better than a silent overrun there.
constexpr int kMaxWaitMs = 20;
constexpr int64_t kStuckAfterNs = 3 * kSecond;

absl::Status StuckError() {
  return absl::DeadlineExceededError(
      "a read from the driver has not returned; device records are missing");
}

}  // namespace

class ChannelPoller::State {
 public:
  using SourceKey = std::pair<uint32_t, driver::Channel>;  // With the device.
  struct Source {
    ChannelFramer framer;
    absl::Status error;  // Of the first read that failed.
  };
  using Sources = std::map<SourceKey, Source>;

  State(const Symbols& symbols, Collector& collector) : symbols_(symbols), collector_(&collector) {}

  // Runs `action` with the lock, unless a read that is stuck has it.
  absl::Status Locked(absl::FunctionRef<void()> action) {
    // By polling, because a timed lock follows the wall clock or is lost on ThreadSanitizer.
    const int64_t deadline = HostNs() + (stuck_ ? 0 : kStuckAfterNs);
    ++waiting_;
    std::unique_lock lock(mutex_, std::defer_lock);
    while (!lock.try_lock() && HostNs() < deadline) SleepNs(20 * kMicrosecond);
    --waiting_;
    stuck_ = !lock.owns_lock();
    if (!lock.owns_lock()) return StuckError();
    action();
    return absl::OkStatus();
  }

  void Poll() {
    for (int64_t pause_ns = kShortestPauseNs; !stopping();) {
      AwaitChannels();
      driver::PollEntry ready[16];
      // It returns at once while no channel is started.
      const int64_t asked_ns = HostNs();
      if (symbols_.poll_channels(ready, std::size(ready), 1) < 0) SleepNs(kMillisecond / 4);
      const bool was_idle = HostNs() - asked_ns > kLongestPauseNs;
      // Wake-ups are edge-triggered and can go astray, so every channel is read every time.
      size_t most_bytes = 0;
      for (bool more = true; more && !stopping();) {
        // The lock is not fair: without this, a busy device would make others think us stuck.
        while (waiting_ != 0) SleepNs(20 * kMicrosecond);
        const std::lock_guard lock(mutex_);
        const size_t bytes = ReadRound();
        most_bytes = std::max(most_bytes, bytes);
        more = bytes != 0;
      }
      // Each wake-up can cost the host a core for a moment, and the driver's buffer lasts far
      // longer.
      const int64_t next_ns = most_bytes < kLittleBytes ? 2 * pause_ns : pause_ns / 2;
      pause_ns = std::clamp(was_idle ? 0 : next_ns, kShortestPauseNs, kLongestPauseNs);
      const bool timed_out = was_idle && most_bytes == 0;
      if (!timed_out && !urgent_.load(std::memory_order_relaxed)) SleepNs(pause_ns);
    }
  }

  void ReadBuffered() {
    ++waiting_;
    const std::lock_guard lock(mutex_);
    --waiting_;
    ReadUntilDry();
  }

  // Needs the lock. Bounded, because a busy device never lets its channels run dry.
  void ReadUntilDry() {
    const int64_t deadline = HostNs() + kSecond;
    while (ReadRound() != 0 && HostNs() < deadline) {
    }
  }

  absl::Status Await(Thread& reader) {
    stuck_ = !reader.Join(kStuckAfterNs);
    return stuck_ ? StuckError() : absl::OkStatus();
  }

  // One read of each channel, so that none runs far ahead. Returns the most that any had.
  size_t ReadRound() {
    size_t most_bytes = 0;
    for (auto& entry : sources_) {
      const absl::Status status =
          Guarded([&] { return Read(entry.first, entry.second.framer, most_bytes); });
      if (status.ok()) continue;
      // A read that keeps failing is one fault, but each that ran out of memory has lost its bytes.
      if (entry.second.error.ok() || absl::IsResourceExhausted(status)) {
        CountLossAt(g_gates.channels, Loss::kDeviceFaults);
      }
      entry.second.error.Update(status);
    }
    if (most_bytes != 0) {
      const std::lock_guard lock(owner_mutex_);
      urgent_.store(collector_ == nullptr || collector_->Notify(), std::memory_order_relaxed);
    }
    return most_bytes;
  }

  absl::Status Read(SourceKey key, ChannelFramer& framer, size_t& most_bytes) {
    ASSIGN_OR_RETURN(
        const Bytes bytes,
        DriverDevice(symbols_, key.first).Read(key.second, {buffer_.get(), kReadBytes}));
    if (bytes.empty() || stopping()) return absl::OkStatus();
    most_bytes = std::max(most_bytes, bytes.size());
    const size_t record_bytes = framer.record_bytes();
    framer.Feed(bytes, [&](Bytes records) { Keep(key.first, key.second, record_bytes, records); });
    CountSkipped(framer);
    return absl::OkStatus();
  }

  static void CountSkipped(ChannelFramer& framer) {
    const uint64_t skipped = framer.TakeSkippedBytes();
    if (skipped != 0) CountLossAt(g_gates.channels, Loss::kDeviceBytesSkipped, skipped);
  }

  void Stop() {
    stopping_.store(true, std::memory_order_relaxed);
    const std::lock_guard lock(owner_mutex_);
    collector_ = nullptr;
    has_channels_changed_.notify_one();
  }

  bool stuck() const { return stuck_; }

  // These two need the lock.
  void Add(Sources& added) {
    sources_.erase(added.begin()->first);
    sources_.merge(added);
    AnnounceChannels();
  }

  absl::Status Remove(uint32_t device, driver::Channel channel) {
    auto node = sources_.extract({device, channel});
    if (node.empty()) return absl::OkStatus();
    AnnounceChannels();
    node.mapped().framer.DropTail();
    CountSkipped(node.mapped().framer);
    return node.mapped().error;
  }

 private:
  void AnnounceChannels() {
    const std::lock_guard lock(owner_mutex_);
    has_channels_ = !sources_.empty();
    has_channels_changed_.notify_one();
  }

  // The process has one poll queue, so stay out of it while we have nothing there.
  void AwaitChannels() {
    std::unique_lock lock(owner_mutex_);
    has_channels_changed_.wait(lock, [&] { return has_channels_ || stopping(); });
  }

  bool stopping() const { return stopping_.load(std::memory_order_relaxed); }

  void Keep(uint32_t device, driver::Channel channel, size_t record_bytes, Bytes records) {
    int waits = kMaxWaitMs;
    const size_t batch_bytes = kBatchBytes / record_bytes * record_bytes;
    while (!records.empty()) {
      const auto size = static_cast<uint16_t>(std::min(records.size(), batch_bytes));
      const RingWriter::Room room = ring_.MakeRoom(g_gates.channels, rings::RecordSize(size));
      if (room == RingWriter::Room::kClosed) return;
      const bool crowded = room == RingWriter::Room::kFull ||
                           (room == RingWriter::Room::kOnNewPage && ring_.pool()->FullerThan(0.5));
      if (crowded && waits-- > 0) {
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
  std::mutex mutex_;  // Guards the sources, the buffer and the ring.
  Sources sources_;
  std::unique_ptr<uint8_t[]> buffer_ = std::make_unique_for_overwrite<uint8_t[]>(kReadBytes);
  RingWriter ring_{RingWriter::kDeviceThread};
  // None of these four publishes anything.
  std::atomic<bool> urgent_ = true;
  std::atomic<bool> stuck_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> waiting_ = 0;  // For the lock.
  std::mutex owner_mutex_;        // Guards the rest, and is never held across a call to the driver.
  std::condition_variable has_channels_changed_;
  bool has_channels_ = false;
  Collector* collector_;  // Null once stopped: a poller that was given up can outlive it.
};

ChannelPoller::ChannelPoller(const Symbols& symbols, Collector& collector)
    : state_(std::make_shared<State>(symbols, collector)) {}

absl::Status ChannelPoller::Start() {
  return thread_.Start("aclprof-device", [state = state_] { state->Poll(); });
}

ChannelPoller::~ChannelPoller() {
  state_->Stop();
  thread_.Join(state_->stuck() ? 0 : 2 * kSecond);
}

absl::Status ChannelPoller::Add(const DeviceInfo& device, driver::Channel channel,
                                const SampleOrigin& origin,
                                absl::FunctionRef<absl::Status()> start) {
  // Allocated first, since the driver takes a second to stop a channel that nobody reads.
  State::Sources added;
  added.emplace(State::SourceKey(device.id, channel),
                State::Source{ChannelFramer(channel, device, origin)});
  RETURN_IF_ERROR(start());
  // Only now, or we could take the records of another profiler in this process. The driver's
  // buffer holds what arrives meanwhile.
  return state_->Locked([&] { state_->Add(added); });
}

absl::Status ChannelPoller::Remove(uint32_t device, driver::Channel channel) {
  absl::Status status;
  RETURN_IF_ERROR(state_->Locked([&] { status = state_->Remove(device, channel); }));
  return status;
}

absl::Status ChannelPoller::ReadAll() {
  // On a thread that can be left behind, since this read can be the one that sticks.
  if (state_->stuck()) return state_->Locked([] {});
  Thread reader;
  const absl::Status started = Guarded(
      [&] { return reader.Start("aclprof-flush", [state = state_] { state->ReadBuffered(); }); });
  if (started.ok()) return state_->Await(reader);
  return state_->Locked([&] { state_->ReadUntilDry(); });
}

void ChannelPoller::BetweenReads(absl::FunctionRef<void()> action) {
  if (!Guarded([&] { return state_->Locked(action); }).ok()) action();
}

}  // namespace aclprof
