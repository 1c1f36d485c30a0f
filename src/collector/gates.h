// Where producers find the pool to record into. A closed gate is all that "off" costs them.
#pragma once

#include "base/fork.h"
#include "collector/page_pool.h"

namespace aclprof {

// Collector stores to these, and PoolRef::Acquire pairs with that. Fast paths load them relaxed,
// only to compare with a pool that their thread already holds.
struct alignas(64) Gates {
  PoolGate stamps;
  PoolGate fast_stamps;  // The same, but closed where the CPU counter cannot be trusted.
  PoolGate reports;
  PoolGate channels;
};

inline constinit Gates g_gates{};
inline const ResetInChild kCloseGatesInChild([] {
  g_gates.stamps = g_gates.fast_stamps = g_gates.reports = g_gates.channels = nullptr;
});

// For a producer that has no ring to count it in.
inline void CountLossAt(const PoolGate& gate, Loss cause, uint64_t count = 1) {
  if (const PoolRef pool = PoolRef::Acquire(gate)) pool->CountLoss(cause, count);
}

// If set, the backend calls it after each eager launch, with the id of its operator's name.
// Relaxed: it is code.
inline constinit std::atomic<void (*)(uint64_t name)> g_launch_observer = nullptr;

}  // namespace aclprof
