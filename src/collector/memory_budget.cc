#include "collector/memory_budget.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace aclprof {
namespace {

// Under a lower limit only the rings shrink further, since the other parts could do nothing.
constexpr size_t kLeastLimit = 16 << 20;

// All in sixteenths of the limit. What is not counted is code, stacks, and above all the gaps that
// the host's allocator leaves.
constexpr size_t kUncounted = 8;
constexpr size_t kLeastRings = 2;
constexpr size_t kMostRings = 8;
constexpr std::array<size_t, kMemoryUses> kLargestShares = {
    0,  // Threads take what they need.
    6,  // Dictionary.
    6,  // Analysis.
    4,  // Descriptions.
    0,  // Writing is held back by the rings.
    4,  // Backlog.
    3,  // Statistics.
    4,  // Counters.
    4,  // Flight.
};

// Relaxed: they publish nothing.
constinit std::atomic<size_t> g_memory_limit = kDefaultMemoryLimit;
constinit std::atomic<size_t> g_flight_bytes = 0;

size_t Sixteenths(size_t count) {
  return g_memory_limit.load(std::memory_order_relaxed) / 16 * count;
}

// What remains for the parts from `rank` on, and for the rings above their least.
size_t LeftFor(size_t rank) {
  size_t left = Sixteenths(16 - kUncounted - kLeastRings);
  for (size_t before = 0; before < rank; ++before) {
    left -= std::min(left, MemoryInUse(static_cast<MemoryUse>(before)));
  }
  return left;
}

}  // namespace

void SetMemoryLimit(size_t bytes, size_t flight_bytes) {
  g_memory_limit.store(std::max(bytes, kLeastLimit), std::memory_order_relaxed);
  g_flight_bytes.store(flight_bytes, std::memory_order_relaxed);
}

size_t MemoryAllowance(MemoryUse use) {
  const auto rank = static_cast<size_t>(use);
  const size_t chosen =
      use == MemoryUse::kFlight ? g_flight_bytes.load(std::memory_order_relaxed) : 0;
  const size_t largest = chosen != 0 ? chosen : Sixteenths(kLargestShares[rank]);
  return std::min(largest, std::max(LeftFor(rank), Sixteenths(1) / 4));
}

double RingAllowance() {
  // What the others leave goes further here, since the rings have no gaps.
  const size_t bytes = Sixteenths(kLeastRings) + LeftFor(kMemoryUses) / 6 * 7;
  return std::min(1.0, static_cast<double>(bytes) / static_cast<double>(Sixteenths(kMostRings)));
}

}  // namespace aclprof
