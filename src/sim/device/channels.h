// The host side of the driver's profiling channels: a ring of bytes for each, and one poll queue.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "ascend/layout/driver.h"
#include "sim/settings.h"

namespace aclprof::sim {

// Results are the driver's.
class Channels {
 public:
  using Key = std::pair<uint32_t, driver::Channel>;  // With the device.

  // `on_room` is called, with no lock held, when a ring is no longer crowded.
  Channels(const Settings& settings, std::function<void()> on_room)
      : settings_(settings), on_room_(std::move(on_room)) {}

  int Open(Key key);

  // A flush or stop claims the channel first, and the other of the two then fails.
  int Claim(Key key);
  uint32_t Release(Key key);  // Returns the unread bytes.
  void Close(Key key);        // Gives a reader a second to empty the ring.

  void Append(Key key, std::string_view bytes);
  int Read(Key key, std::span<char> buffer);
  int Poll(std::span<driver::PollEntry> entries, int seconds);

  // Only when unpaced: a ring is nearly full, and the devices should wait.
  bool crowded() const { return crowded_.load(std::memory_order_relaxed) != 0; }

 private:
  struct Ring {
    std::string bytes;
    size_t head = 0;
    uint64_t offered = 0;
    uint64_t reads = 0;
    bool claimed = false;
    bool queued = false;
    bool crowded = false;

    size_t unread() const { return bytes.size() - head; }
    // Once there is a reader, a deep backlog would only put a device's channels out of step.
    size_t crowded_bytes() const { return reads != 0 ? 256 << 10 : driver::kChannelRingBytes / 2; }
  };

  void Write(Ring& ring, std::string_view bytes) const;
  void Announce(Key key, Ring& ring);

  const Settings& settings_;
  const std::function<void()> on_room_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable emptied_;
  std::map<Key, Ring> rings_;
  std::deque<Key> arrivals_;
  std::atomic<int> crowded_ = 0;  // Changes under the lock, and orders nothing.
};

}  // namespace aclprof::sim
