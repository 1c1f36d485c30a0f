// Threads that do not disturb the host: they take none of its signals, and let no exception out.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>

#include "absl/status/status.h"

namespace aclprof {

class Thread {
 public:
  Thread() = default;
  Thread(Thread&&) = default;
  Thread& operator=(Thread&&) = default;

  // `name` is at most 15 characters. Fails if the system has no thread to give.
  absl::Status Start(const char* name, std::function<void()> body);

  // Returns whether the body has ended. A thread that is not joined just goes on, so its body must
  // own what it uses.
  bool Join(int64_t timeout_ns);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls `tick` on a thread of its own: at once, and then after the delay that it last returned.
class Ticker {
 public:
  static constexpr int64_t kUntilWoken = std::numeric_limits<int64_t>::max();

  ~Ticker() { Stop(); }

  absl::Status Start(const char* name, std::function<int64_t()> tick);
  // Waits for a tick that is under way. Does nothing unless it is started.
  void Stop();
  // Any thread, at any time.
  void Wake();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  bool stopping_ = false;
  Thread thread_;
};

void SleepNs(int64_t ns);

}  // namespace aclprof
