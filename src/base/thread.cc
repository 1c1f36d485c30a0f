#include "base/thread.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/warn.h"

namespace aclprof {
namespace {

// Capped, so that adding it to the present cannot overflow.
std::chrono::nanoseconds Timeout(int64_t ns) {
  return std::chrono::nanoseconds(std::min(ns, std::numeric_limits<int64_t>::max() / 2));
}

}  // namespace

struct Thread::State {
  std::mutex mutex;
  std::condition_variable changed;
  bool ended = false;
  std::thread thread;

  ~State() {
    if (thread.joinable()) thread.detach();
  }
};

absl::Status Thread::Start(const char* name, std::function<void()> body) {
  // A new thread inherits the mask. Blocking SIGPIPE and SIGXFSZ also turns them into plain errors.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const absl::Cleanup restore = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };

  const auto state = std::make_shared<State>();
  auto run = [state, name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    try {
      body();
    } catch (const std::exception& error) {
      Warn(absl::StrCat(name, " stopped: ", error.what()));
    }
    const std::lock_guard lock(state->mutex);
    state->ended = true;
    state->changed.notify_all();
  };
  try {
    state->thread = std::thread(std::move(run));
  } catch (const std::system_error& error) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot start the thread ", name, ": ", error.what()));
  }
  state_ = state;
  return absl::OkStatus();
}

bool Thread::Join(int64_t timeout_ns) {
  if (state_ == nullptr) return true;
  {
    std::unique_lock lock(state_->mutex);
    if (!state_->changed.wait_for(lock, Timeout(timeout_ns), [&] { return state_->ended; })) {
      return false;
    }
  }
  state_->thread.join();
  state_.reset();
  return true;
}

absl::Status Ticker::Start(const char* name, std::function<int64_t()> tick) {
  stopping_ = false;
  return thread_.Start(name, [this, tick = std::move(tick)] {
    for (;;) {
      const int64_t delay = tick();
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, Timeout(delay), [&] { return woken_ || stopping_; });
      if (stopping_) return;
      woken_ = false;
    }
  });
}

void Ticker::Stop() {
  if (const std::lock_guard lock(mutex_); std::exchange(stopping_, true)) return;
  changed_.notify_one();
  thread_.Join(kUntilWoken);
}

void Ticker::Wake() {
  {
    const std::lock_guard lock(mutex_);
    woken_ = true;
  }
  changed_.notify_one();
}

void SleepNs(int64_t ns) { std::this_thread::sleep_for(std::chrono::nanoseconds(ns)); }

}  // namespace aclprof
