#include "base/exit_watch.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "base/fork.h"
#include "base/native_thread.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr auto kWatchPeriod = std::chrono::seconds(1);

struct CurrentWatch {
  std::mutex mutex;
  std::weak_ptr<ExitWatch> watch;
};

// In a union, so that it outlives every exit handler.
constinit union LastingWatch {
  constexpr LastingWatch() : current() {}
  ~LastingWatch() {}  // NOLINT(modernize-use-equals-default): that would delete it.
  CurrentWatch current;
} g_watch;
const ResetInChild kForgetWatchInChild([] { new (&g_watch.current) CurrentWatch; });

// How many threads the process has, if its main thread has ended. This needs no descriptor.
std::optional<size_t> ThreadsAfterMain() {
  char path = 0;
  struct stat tasks {};
  if (readlink("/proc/self/exe", &path, 1) >= 0 || errno != ENOENT ||
      stat("/proc/self/task", &tasks) != 0) {
    return std::nullopt;
  }
  return tasks.st_nlink - 3;  // Its own two links, and the main thread's entry.
}

}  // namespace

absl::StatusOr<std::shared_ptr<ExitWatch>> ExitWatch::Get() {
  const std::lock_guard lock(g_watch.current.mutex);
  if (std::shared_ptr<ExitWatch> running = g_watch.current.watch.lock()) return running;
  auto watch = std::make_shared<ExitWatch>();
  ASSIGN_OR_RETURN(watch->watcher_,
                   StartNativeThread("aclprof-watch", [&it = *watch, self = std::weak_ptr(watch)] {
                     it.Watch(self);
                   }));
  g_watch.current.watch = watch;
  return watch;
}

ExitWatch::~ExitWatch() {
  if (!watcher_) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  pthread_join(*watcher_, nullptr);
}

void ExitWatch::RunCounted(std::shared_ptr<ExitWatch> watch, absl::FunctionRef<void()> body) {
  std::unique_lock lock(watch->mutex_);
  ++watch->threads_;
  lock.unlock();
  body();
  lock.lock();
  --watch->threads_;
  lock.unlock();
  watch.reset();
}

void ExitWatch::Watch(const std::weak_ptr<ExitWatch>& self) {
  std::unique_lock lock(mutex_);
  while (!stop_.wait_for(lock, kWatchPeriod, [&] { return stopping_; })) {
    if (threads_ == 0 || ThreadsAfterMain() != threads_ + 1) continue;
    const std::shared_ptr<ExitWatch> held = self.lock();  // Or a thread would wait for this one.
    lock.unlock();
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    std::exit(0);
  }
}

}  // namespace aclprof
