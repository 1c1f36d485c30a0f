// What a record's key refers to. It outlives every subscription, so records can be read at leisure.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/fork.h"
#include "records/record_sink.h"

namespace aclprof {

// Makes the getters give microseconds, as the text of the vendor's header says. Relaxed: it
// publishes nothing.
inline constinit std::atomic<bool> g_op_times_in_us = false;

struct OpDescription {
  std::string name;
  std::string type;
  std::string core;
  uint32_t stream = 0;
  uint32_t blocks = 0;
  uint32_t mix_blocks = 0;
  std::vector<Tensor> tensors;
};

struct RecentCounters {
  TaskCounters counters;
  const MetricEvaluator* evaluator = nullptr;
};

class OpCatalog {
 public:
  // Past the first limit new descriptions lose their shapes, which is where the variety lies.
  static constexpr uint32_t kMaxWithShapes = 1 << 20;
  static constexpr uint32_t kMaxDescriptions = 1 << 21;
  static constexpr size_t kCountersKept = 1 << 16;

  static OpCatalog& Get();

  // Equal descriptions share an id, from 1. Gives 0 if the catalog is full.
  uint32_t Add(OpDescription description);

  // Lock-free. Null for an id that this process never gave.
  static const OpDescription* Find(uint32_t id) {
    // This acquire pairs with the release in Add(), which has then filled the slot.
    if (id - 1 >= count_.load(std::memory_order_acquire)) return nullptr;
    return &blocks_[id / kBlockSize][id % kBlockSize];
  }

  const MetricEvaluator* EvaluatorFor(const DeviceInfo& device);
  // Returns a sequence number, from 1.
  uint64_t AddCounters(const RecentCounters& counters);
  std::optional<RecentCounters> FindCounters(uint64_t sequence) const;

 private:
  static constexpr uint32_t kBlockSize = 256;

  static inline std::array<OpDescription*, kMaxDescriptions / kBlockSize + 1> blocks_{};
  static inline std::atomic<uint32_t> count_ = 0;

  static inline constinit std::mutex mutex_;
  static inline const LockedDuringFork locked_during_fork_{mutex_};
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, uint32_t> ids_;  // By a 128-bit hash.
  absl::flat_hash_map<std::string, const MetricEvaluator*> evaluators_;
  std::deque<RecentCounters> counters_;
  uint64_t last_sequence_ = 0;
};

}  // namespace aclprof
