#include "sim/device/channels.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace aclprof::sim {
namespace {

constexpr int kLongestPollSeconds = 5;

// The overrun fault loses this stretch of each channel. Like a whole ring, it is a multiple of
// sixteen log records, so their rolling counter shows no gap, and 8 more than a multiple of 40.
constexpr uint64_t kOverrunBegin = 5120;
constexpr uint64_t kOverrunEnd = kOverrunBegin + 12288;

constexpr size_t kSplitReadBytes[] = {37, 1, 211, 1021, 64, 3};

}  // namespace

int Channels::Open(Key key) {
  const std::lock_guard lock(mutex_);
  return rings_.try_emplace(key).second ? driver::kOk : driver::kWrongState;
}

int Channels::Claim(Key key) {
  const std::lock_guard lock(mutex_);
  const auto found = rings_.find(key);
  if (found == rings_.end()) return driver::kNotStarted;
  return std::exchange(found->second.claimed, true) ? driver::kWrongState : driver::kOk;
}

uint32_t Channels::Release(Key key) {
  const std::lock_guard lock(mutex_);
  Ring& ring = rings_.at(key);
  ring.claimed = false;
  return ring.unread();
}

void Channels::Close(Key key) {
  std::unique_lock lock(mutex_);
  Ring& ring = rings_.at(key);
  if (ring.unread() != 0) {
    Announce(key, ring);
    emptied_.wait_for(lock, std::chrono::seconds(1), [&] { return ring.unread() == 0; });
  }
  const bool was_crowded = ring.crowded;
  crowded_ -= was_crowded;
  rings_.erase(key);
  std::erase(arrivals_, key);
  if (rings_.empty()) arrived_.notify_all();
  lock.unlock();
  if (was_crowded) on_room_();
}

void Channels::Write(Ring& ring, std::string_view bytes) const {
  const uint64_t begin = std::exchange(ring.offered, ring.offered + bytes.size());
  if (!settings_.faults.overrun) {
    ring.bytes.append(bytes);
    return;
  }
  const auto at = [&](uint64_t offset) { return std::clamp(offset, begin, ring.offered) - begin; };
  ring.bytes.append(bytes.substr(0, at(kOverrunBegin))).append(bytes.substr(at(kOverrunEnd)));
}

void Channels::Append(Key key, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  Ring& ring = rings_.at(key);
  if (ring.head >= ring.unread()) ring.bytes.erase(0, std::exchange(ring.head, 0));
  Write(ring, bytes);
  if (settings_.paced) {
    // The writer never looks at the reader. Lapping it loses a whole ring, and nobody is told.
    ring.head += ring.unread() / driver::kChannelRingBytes * driver::kChannelRingBytes;
  } else if (ring.unread() > ring.crowded_bytes()) {
    crowded_ += !std::exchange(ring.crowded, true);
  }
  Announce(key, ring);
}

void Channels::Announce(Key key, Ring& ring) {
  if (std::exchange(ring.queued, true)) return;
  arrivals_.push_back(key);
  arrived_.notify_all();
}

int Channels::Read(Key key, std::span<char> buffer) {
  std::unique_lock lock(mutex_);
  const auto found = rings_.find(key);
  if (found == rings_.end()) return driver::kNotStarted;
  Ring& ring = found->second;
  size_t size = std::min({buffer.size(), ring.unread(), driver::kChannelRingBytes});
  if (size == 0) return 0;
  if (settings_.faults.blocked_read) {
    lock.unlock();
    for (;;) pause();
  }
  if (settings_.faults.split_reads) {
    size = std::min(size, kSplitReadBytes[ring.reads % std::size(kSplitReadBytes)]);
  }
  ++ring.reads;
  ring.head += ring.bytes.copy(buffer.data(), size, ring.head);
  if (ring.unread() == 0 && ring.claimed) emptied_.notify_all();
  if (ring.crowded && ring.unread() <= ring.crowded_bytes() / 2) {
    ring.crowded = false;
    --crowded_;
    lock.unlock();
    on_room_();
  }
  return static_cast<int>(size);
}

int Channels::Poll(std::span<driver::PollEntry> entries, int seconds) {
  if (seconds <= 0 || seconds > kLongestPollSeconds) seconds = kLongestPollSeconds;
  std::unique_lock lock(mutex_);
  if (rings_.empty()) return driver::kNotStarted;
  if (arrivals_.empty()) arrived_.wait_for(lock, std::chrono::seconds(seconds));
  size_t count = 0;
  for (; count < entries.size() && !arrivals_.empty(); arrivals_.pop_front()) {
    const Key key = arrivals_.front();
    rings_.at(key).queued = false;
    entries[count++] = {key.first, static_cast<uint32_t>(key.second)};
  }
  return static_cast<int>(count);
}

}  // namespace aclprof::sim
