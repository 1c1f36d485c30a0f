// Whether stamp calls succeed. They can do so without being recorded, as between two captures.
#pragma once

#include <atomic>
#include <cstdint>

namespace aclprof {

// Stamps are on while any of these exists.
class StampSession {
 public:
  StampSession() {
    uint64_t state = state_.load(std::memory_order_relaxed);
    while (!state_.compare_exchange_weak(state, state + 1 + (IsOn(state) ? 0 : kOneSession),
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

  // For a forked child.
  static void ForgetAll() { state_.store(0, std::memory_order_relaxed); }

 private:
  static constexpr uint64_t kOneSession = uint64_t{1} << 32;

  static bool IsOn(uint64_t state) { return state % kOneSession != 0; }

  // The session's number, then how many objects there are. Relaxed: it publishes nothing.
  static inline constinit std::atomic<uint64_t> state_ = 0;
};

}  // namespace aclprof
