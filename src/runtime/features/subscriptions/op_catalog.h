// What a record's key refers to. It outlives every subscription, so records can be read at leisure.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/fork.h"
#include "base/memory.h"
#include "records/record_sink.h"

namespace aclprof {

// Makes the getters give microseconds, as the text of the vendor's header says. Relaxed: it
// publishes nothing.
inline constinit std::atomic<bool> g_op_times_in_us = false;

// What changes with an operator's input.
struct OpShapes {
  uint32_t blocks = 0;
  uint32_t mix_blocks = 0;
  std::span<const Tensor> tensors;
};

struct OpDescription {
  std::string name;
  std::string type;
  std::string core;
  uint32_t stream = 0;
  OpShapes shapes;
};

struct OpKey {
  uint32_t description = 0;  // From 1. It is 0 if the catalog is full.
  uint32_t shapes = 0;       // Their place among the recent ones, or 0 if the description has them.
};

struct RecentCounters {
  TaskCounters counters;
  const MetricEvaluator* evaluator = nullptr;
};

// Descriptions are kept for good. Those of a language model never stop coming, so past a part of
// its allowance the catalog keeps them without their shapes, and only the latest shapes beside
// them.
class OpCatalog {
 public:
  static constexpr size_t kCountersKept = 1 << 16;

  static OpCatalog& Get();

  // Equal descriptions share an id. It copies the tensors.
  OpKey Add(OpDescription description);
  // Whether a new record can use this key, and still be read for a good while.
  bool IsFresh(OpKey key) const;

  // Lock-free. Null for an id that this process never gave.
  static const OpDescription* Find(uint32_t id) {
    // This acquire pairs with the release in Keep(), which has then filled the slot.
    if (id - 1 >= count_.load(std::memory_order_acquire)) return nullptr;
    return &blocks_[id / kBlockSize][id % kBlockSize].description;
  }
  // For a key whose `shapes` is not 0. Nothing if they have expired. The memory stays readable, but
  // later shapes take its place.
  std::optional<OpShapes> FindShapes(OpKey key) const;

  const MetricEvaluator* EvaluatorFor(const DeviceInfo& device);
  // Returns a sequence number, from 1.
  uint64_t AddCounters(const RecentCounters& counters);
  std::optional<RecentCounters> FindCounters(uint64_t sequence) const;

 private:
  static constexpr uint32_t kBlockSize = 256;
  static constexpr uint32_t kMaxDescriptions = 1 << 21;

  using Fingerprint = std::pair<uint64_t, uint64_t>;

  struct Kept {
    OpDescription description;
    std::vector<Tensor> tensors;
  };

  // Recent shapes are a head and its tensors, in a ring of slots.
  struct ShapesHead {
    OpKey key;
    uint32_t blocks;
    uint32_t mix_blocks;
    uint32_t tensors;
  };

  // These need the lock.
  uint32_t Keep(OpDescription& description, size_t allowed_bytes);
  uint32_t AddShapes(uint32_t description, const OpShapes& shapes);

  static inline std::array<Kept*, kMaxDescriptions / kBlockSize + 1> blocks_{};
  static inline std::atomic<uint32_t> count_ = 0;

  static inline constinit std::mutex mutex_;
  static inline const LockedDuringFork locked_during_fork_{mutex_};
  CountedMap<Fingerprint, uint32_t, MemoryUse::kDescriptions> ids_;
  MemoryCharge charge_{MemoryUse::kDescriptions};
  std::unique_ptr<Tensor[]> slots_;
  uint32_t slot_count_ = 0;  // A power of two, so that places can wrap.
  // Relaxed: IsFresh is called by the one thread at a time that also adds.
  std::atomic<uint32_t> next_place_ = 1;
  std::map<std::string, std::unique_ptr<MetricEvaluator>> evaluators_;
  std::deque<RecentCounters, CountingAllocator<RecentCounters, MemoryUse::kCounters>> counters_;
  uint64_t last_sequence_ = 0;
};

}  // namespace aclprof
