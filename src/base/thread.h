// Threads that are good guests: they take none of the host's signals, let no exception out, and are
// never waited for without a limit.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

namespace aclprof {

class Thread {
 public:
  Thread() = default;
  // `name` is at most 15 characters. Throws std::system_error if the system has no thread to give.
  Thread(const char* name, std::function<void()> body);
  Thread(Thread&&) = default;
  Thread& operator=(Thread&&) = default;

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

  Ticker(const char* name, std::function<int64_t()> tick);
  Ticker(const Ticker&) = delete;
  // Waits for a tick that is under way.
  ~Ticker();

  void Wake();

 private:
  struct State;
  std::shared_ptr<State> state_;
  Thread thread_;
};

void SleepNs(int64_t ns);

}  // namespace aclprof
