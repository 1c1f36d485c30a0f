#pragma once

#include <algorithm>
#include <cstdint>

namespace aclprof {

// Decides when to stop waiting for a record that may never come.
//
// Its clock moves with the input's progress, but is never compared with the times in records: a
// simulated device can run minutes ahead of the host, and a real one seconds behind. One round
// moves it by a limited step, so a pause in the input expires nothing by itself.
class WaitClock {
 public:
  using Time = int64_t;

  // For a record that follows another at once or not at all, as a mixed kernel's block counters do.
  static constexpr Time kBrief = 1'000'000;
  // Long enough for a thread that lost its CPU between two reports.
  static constexpr Time kShort = 50'000'000;
  // For a track's launch and details, a device task's track, and a task's counters.
  static constexpr Time kLong = 500'000'000;
  // For a device to work through what is queued on it.
  static constexpr Time kDeviceLag = 10'000'000'000;

  // Stamp what arrives with this.
  Time now() const { return now_; }

  // Never true in the round of arrival, except while flushing.
  bool Waited(Time since, Time wait) const {
    return flushing_ || (since < previous_ && now_ - since >= wait);
  }

  // `hurry` takes the largest step, to make room.
  void Advance(int64_t host_ns, bool hurry) {
    constexpr Time kMaxStep = kLong / 4;
    const Time step = started_ ? std::clamp<Time>(host_ns - host_ns_, 1, kMaxStep) : 1;
    previous_ = now_;
    now_ += hurry ? kMaxStep : step;
    host_ns_ = host_ns;
    started_ = true;
  }

  bool flushing() const { return flushing_; }
  void set_flushing(bool flushing) { flushing_ = flushing; }

 private:
  Time now_ = 0;
  Time previous_ = 0;
  int64_t host_ns_ = 0;
  bool started_ = false;
  bool flushing_ = false;
};

}  // namespace aclprof
