#include "hal/exit_handler.h"

#include <atomic>
#include <cstdlib>

#include "base/fork.h"

namespace aclprof {
namespace {

void (*g_exit_action)() = nullptr;
// Both relaxed: they publish nothing.
std::atomic<bool> g_exit_armed = false;
std::atomic<bool> g_exit_registered = false;
const ResetInChild kDisarmInChild([] { g_exit_armed.store(false, std::memory_order_relaxed); });

void OnExit() {
  if (g_exit_armed.exchange(false, std::memory_order_relaxed)) g_exit_action();
}

}  // namespace

void SetExitAction(void (*action)()) { g_exit_action = action; }

void ArmExitHandler() {
  g_exit_armed.store(true, std::memory_order_relaxed);
  if (!g_exit_registered.exchange(true, std::memory_order_relaxed)) RenewExitHandler();
}

bool IsExitHandlerArmed() { return g_exit_armed.load(std::memory_order_relaxed); }

void RenewExitHandler() { std::atexit(OnExit); }

}  // namespace aclprof
