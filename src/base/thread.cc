#include "base/thread.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/exit_watch.h"
#include "base/fork.h"
#include "base/guarded.h"
#include "base/native_thread.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"

namespace aclprof {
namespace {

constexpr int64_t kRetryNs = 100 * kMillisecond;

// Capped, so that adding it to the present cannot overflow.
std::chrono::nanoseconds Timeout(int64_t ns) {
  return std::chrono::nanoseconds(std::min(ns, std::numeric_limits<int64_t>::max() / 2));
}

// The CPU clocks of running Threads, or 0, and the time of those that have ended. Relaxed: they
// publish nothing.
constinit std::array<std::atomic<clockid_t>, 128> g_own_clocks{};
constinit std::atomic<int64_t> g_ended_cpu_ns = 0;
const ResetInChild kNoOwnThreadsInChild([] {
  for (std::atomic<clockid_t>& clock : g_own_clocks) clock = 0;
  g_ended_cpu_ns = 0;
});

absl::Status RunWithCpuCounted(const std::function<void()>& body) {
  clockid_t own = 0;
  pthread_getcpuclockid(pthread_self(), &own);
  const auto slot = std::ranges::find_if(g_own_clocks, [&](std::atomic<clockid_t>& clock) {
    clockid_t unused = 0;
    return clock.compare_exchange_strong(unused, own, std::memory_order_relaxed);
  });
  absl::Status status = Guarded(body);
  if (slot != g_own_clocks.end()) slot->store(0, std::memory_order_relaxed);
  g_ended_cpu_ns.fetch_add(ClockNs(own), std::memory_order_relaxed);
  return status;
}

}  // namespace

int64_t OwnCpuNs() {
  int64_t ns = g_ended_cpu_ns.load(std::memory_order_relaxed);
  for (const std::atomic<clockid_t>& slot : g_own_clocks) {
    if (const clockid_t clock = slot.load(std::memory_order_relaxed)) ns += ClockNs(clock);
  }
  return ns;
}

struct Thread::State {
  std::mutex mutex;
  std::condition_variable changed;
  bool ended = false;
};

Thread::~Thread() {
  if (state_ != nullptr) pthread_detach(handle_);
}

absl::Status Thread::Start(const char* name, std::function<void()> body) {
  ASSIGN_OR_RETURN(std::shared_ptr<ExitWatch> watch, ExitWatch::Get());
  auto state = std::make_shared<State>();
  auto run = [state, name, watch = std::move(watch), body = std::move(body)]() mutable {
    ExitWatch::RunCounted(std::move(watch), [&] {
      const absl::Status status = RunWithCpuCounted(body);
      if (!status.ok()) Warn({name, " stopped: ", Std(status.message())});
      const std::lock_guard lock(state->mutex);
      state->ended = true;
      state->changed.notify_all();
    });
  };
  ASSIGN_OR_RETURN(handle_, StartNativeThread(name, std::move(run)));
  state_ = std::move(state);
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
  pthread_join(handle_, nullptr);
  state_.reset();
  return true;
}

absl::Status Ticker::Start(const char* name, std::function<int64_t()> tick) {
  stopping_ = false;
  return thread_.Start(name, [this, tick = std::move(tick)] {
    for (;;) {
      int64_t delay = kRetryNs;
      Guarded([&] { delay = tick(); }).IgnoreError();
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

absl::Status RunFileJob(const char* name, std::function<absl::Status()> job) {
  constexpr int64_t kTimeoutNs = 30 * kSecond;
  const auto status = std::make_shared<absl::Status>();
  Thread thread;
  RETURN_IF_ERROR(thread.Start(name, [status, job = std::move(job)] {
    UsePrivateDescriptors();
    *status = Guarded(job);
  }));
  return thread.Join(kTimeoutNs) ? *status
                                 : absl::DeadlineExceededError("the disk does not answer");
}

void SleepNs(int64_t ns) { std::this_thread::sleep_for(std::chrono::nanoseconds(ns)); }

}  // namespace aclprof
