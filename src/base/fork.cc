#include "base/fork.h"

#include <pthread.h>

#include <atomic>

#include "base/loader.h"

namespace aclprof {
namespace {

// Both lists grow while the library loads, which another thread's fork can overlap. The releases in
// the constructors pair with the acquires in the handlers, which then see whole entries.
constinit std::atomic<const ResetInChild*> g_fork_resets = nullptr;
constinit std::atomic<const LockedDuringFork*> g_fork_locks = nullptr;
// The list as the fork under way found it. Guarded by the loader's lock.
const LockedDuringFork* g_locked_for_fork = nullptr;
uint32_t g_fork_generation = 0;  // Written only while a child has one thread.

}  // namespace

struct ForkHandlers {
  static void Before() {
    using enum LockedDuringFork::Nesting;
    LockLoader();  // First, since a library's constructor can call us.
    g_locked_for_fork = g_fork_locks.load(std::memory_order_acquire);
    for (const auto nesting : {kOuter, kInner}) {
      for (const auto* lock = g_locked_for_fork; lock != nullptr; lock = lock->next_) {
        if (lock->nesting_ == nesting) lock->mutex_.lock();
      }
    }
  }

  static void After() {
    for (const auto* lock = g_locked_for_fork; lock != nullptr; lock = lock->next_) {
      lock->mutex_.unlock();
    }
    UnlockLoader();
  }

  static void AfterInChild() {
    After();
    ++g_fork_generation;
    const ResetInChild* state = g_fork_resets.load(std::memory_order_acquire);
    for (; state != nullptr; state = state->next_) state->reset_();
  }
};

void InstallForkHandlers() {
  pthread_atfork(ForkHandlers::Before, ForkHandlers::After, ForkHandlers::AfterInChild);
}

uint32_t ForkGeneration() { return g_fork_generation; }

ResetInChild::ResetInChild(void (*reset)()) noexcept
    : reset_(reset), next_(g_fork_resets.load(std::memory_order_relaxed)) {
  g_fork_resets.store(this, std::memory_order_release);
}

LockedDuringFork::LockedDuringFork(std::mutex& mutex, Nesting nesting) noexcept
    : mutex_(mutex), nesting_(nesting), next_(g_fork_locks.load(std::memory_order_relaxed)) {
  g_fork_locks.store(this, std::memory_order_release);
}

}  // namespace aclprof
