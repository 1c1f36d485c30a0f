// Threads that do not disturb the host: they inherit nothing from it, let no exception out, and
// never keep its process alive.
#pragma once

#include <pthread.h>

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
  Thread(const Thread&) = delete;
  ~Thread();

  // `name` is at most 15 characters. Fails if the system has no thread to give.
  absl::Status Start(const char* name, std::function<void()> body);

  // Returns whether the body has ended. A thread that is not joined just goes on, so its body must
  // own what it uses.
  bool Join(int64_t timeout_ns);

 private:
  struct State;
  std::shared_ptr<State> state_;  // Null unless it is still to be joined.
  pthread_t handle_{};
};

// Calls `tick` on a thread of its own: at once, and then after the delay that it last returned. A
// tick that throws is repeated shortly.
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

// Runs `job` on a thread with private descriptors, and waits for it. A frozen disk costs that
// thread and a timeout, so the job must own what it uses.
absl::Status RunFileJob(const char* name, std::function<absl::Status()> job);

// The CPU time of all Threads of this process so far. One that is just ending can be missed.
int64_t OwnCpuNs();

void SleepNs(int64_t ns);

}  // namespace aclprof
