// Whether stamp calls succeed. They can do so without being recorded, as between two captures.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/fork.h"

namespace aclprof {

// Stamps are on while any of these exists.
class StampSession {
 public:
  StampSession() {
    uint64_t state = state_.load(std::memory_order_relaxed);
    while (!state_.compare_exchange_weak(
        state, (state & ~kOffReported) + 1 + (IsOn(state) ? 0 : kOneSession),
        std::memory_order_relaxed)) {
    }
  }
  StampSession(const StampSession&) = delete;
  ~StampSession() { state_.fetch_sub(1, std::memory_order_relaxed); }

  // 0 while stamps are off; else a number that is new each time they come on.
  static uint32_t Current() {
    const uint64_t state = state_.load(std::memory_order_relaxed);
    return IsOn(state) ? state / kOneSession : 0;
  }

  // Current(), for a caller that has other means to know that stamps are on.
  static uint32_t Latest() { return state_.load(std::memory_order_relaxed) / kOneSession; }

  static bool IsOn() { return IsOn(state_.load(std::memory_order_relaxed)); }

  // Stamps are off, and the latest error in this process has reported that. Until that changes, a
  // stamp call has nothing to do but return: a load and a branch.
  static bool IsOffAndReported() {
    return (state_.load(std::memory_order_relaxed) & kOffReported) != 0;
  }

  static void SetOffReported(bool reported) {
    uint64_t state = state_.load(std::memory_order_relaxed);
    while (!IsOn(state) && ((state & kOffReported) != 0) != reported &&
           !state_.compare_exchange_weak(state, state ^ kOffReported, std::memory_order_relaxed)) {
    }
  }

 private:
  friend struct InlineLayout;

  static constexpr uint64_t kOneSession = uint64_t{1} << 32;

  static constexpr uint64_t kOffReported = kOneSession / 2;

  static bool IsOn(uint64_t state) { return state % kOffReported != 0; }

  // The session's number, kOffReported, and how many objects there are. Relaxed: it publishes
  // nothing.
  static inline constinit std::atomic<uint64_t> state_ = 0;
  static inline const ResetInChild reset_in_child_{
      [] { state_.store(0, std::memory_order_relaxed); }};
};

}  // namespace aclprof
