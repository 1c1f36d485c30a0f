// What this process has lost since it started, by cause.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/fork.h"
#include "records/loss.h"

namespace aclprof {

// Relaxed throughout: these are bare counts.
class LossTotals {
 public:
  void Add(Loss cause, uint64_t count) {
    counts_[static_cast<size_t>(cause)].fetch_add(count, std::memory_order_relaxed);
  }

  LossCounts Read() const {
    LossCounts totals;
    for (size_t i = 0; i < kLossCount; ++i) {
      totals.counts[i] = counts_[i].load(std::memory_order_relaxed);
    }
    return totals;
  }

  void Clear() {
    for (auto& count : counts_) count.store(0, std::memory_order_relaxed);
  }

 private:
  std::array<std::atomic<uint64_t>, kLossCount> counts_{};
};

inline constinit LossTotals g_loss_totals;
inline const ResetInChild kClearLossesInChild([] { g_loss_totals.Clear(); });

}  // namespace aclprof
