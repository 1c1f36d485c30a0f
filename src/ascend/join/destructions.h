#pragma once

#include <cstdlib>
#include <optional>

#include "ascend/join/device/execution.h"

namespace aclprof {

// The times at which a stream was destroyed, as the host and the device each saw it. Paired up,
// they say which owner of the stream's id an execution belongs to without comparing the two clocks.
class Destructions {
 public:
  void OnHost(int64_t host_ns, const WaitClock& waits) { Add(host_, {host_ns, waits.now()}); }
  void OnDevice(uint64_t ticks, const WaitClock& waits) { Add(device_, {ticks, waits.now()}); }

  // When the host destroyed the stream that this execution ran on, if both sides have said so.
  // Ask in order of time.
  std::optional<int64_t> After(const Execution& execution) {
    while (!host_.empty() && !device_.empty()) {
      // So far apart, the earlier of the two has lost its partner.
      const WaitClock::Time lag = device_.front().since - host_.front().since;
      const bool paired = std::abs(lag) <= WaitClock::kLong;
      if (paired && device_.front().time >= execution.end) return host_.front().time;
      if (paired || lag > 0) host_.Pop();
      if (paired || lag < 0) device_.Pop();
    }
    return std::nullopt;
  }

  // After After: whether the host told of one so lately that the device's record may be just
  // behind.
  bool Awaited(const WaitClock& waits) {
    return !host_.empty() && !waits.Waited(host_.back().since, WaitClock::kBrief);
  }

 private:
  static constexpr size_t kMaxKept = 1024;

  template <typename Time>
  struct Seen {
    Time time;
    WaitClock::Time since;
  };

  template <typename Time>
  static void Add(Queue<Seen<Time>>& queue, const Seen<Time>& seen) {
    if (queue.size() == kMaxKept) queue.Pop();
    queue.Push(seen);
  }

  Queue<Seen<int64_t>> host_;
  Queue<Seen<uint64_t>> device_;
};

}  // namespace aclprof
