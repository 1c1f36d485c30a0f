#include "runtime/features/subscriptions/op_catalog.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "collector/memory_budget.h"
#include "runtime/features/subscriptions/op_record.h"

namespace aclprof {
namespace {

std::pair<uint64_t, uint64_t> FingerprintOf(const OpDescription& op) {
  std::string text =
      absl::StrCat(op.name.size(), ",", op.type.size(), ",", op.stream, ",", op.shapes.blocks, ",",
                   op.shapes.mix_blocks, ",", op.name, op.type, op.core);
  for (const Tensor& tensor : op.shapes.tensors) text += AsText(BytesOf(tensor));
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.high64, hash.low64};
}

}  // namespace

OpCatalog& OpCatalog::Get() {
  static auto* const catalog = new OpCatalog;
  return *catalog;
}

// Of the allowance, a quarter is for descriptions with shapes, and up to half for the ring.
OpKey OpCatalog::Add(OpDescription description) {
  const size_t allowed = MemoryAllowance(MemoryUse::kDescriptions);
  const std::lock_guard lock(mutex_);
  if (const uint32_t id = Keep(description, allowed / 4); id != 0) return {id};
  const OpShapes shapes = std::exchange(description.shapes, {});
  if (slots_ == nullptr) {
    const size_t count =
        std::bit_floor(std::clamp<size_t>(allowed / 2 / sizeof(Tensor), 1 << 14, 1 << 28));
    slots_ = std::make_unique_for_overwrite<Tensor[]>(count);
    slot_count_ = count;
    charge_.Add(count * sizeof(Tensor));
  }
  const uint32_t id = Keep(description, allowed);
  return {id, id != 0 ? AddShapes(id, shapes) : 0};
}

uint32_t OpCatalog::Keep(OpDescription& description, size_t allowed_bytes) {
  const Fingerprint fingerprint = FingerprintOf(description);
  if (const auto found = ids_.find(fingerprint); found != ids_.end()) return found->second;
  const uint32_t id = count_.load(std::memory_order_relaxed) + 1;
  if (id > kMaxDescriptions || MemoryInUse(MemoryUse::kDescriptions) >= allowed_bytes) return 0;

  Kept*& block = blocks_[id / kBlockSize];
  if (block == nullptr) block = new Kept[kBlockSize];
  Kept& kept = block[id % kBlockSize];
  const std::span<const Tensor> tensors = description.shapes.tensors;
  kept.tensors.assign(tensors.begin(), tensors.end());
  ids_[fingerprint] = id;
  charge_.Add(sizeof(Kept) + description.name.size() + description.type.size() +
              tensors.size_bytes());
  kept.description = std::move(description);
  kept.description.shapes.tensors = kept.tensors;
  count_.store(id, std::memory_order_release);
  return id;
}

uint32_t OpCatalog::AddShapes(uint32_t description, const OpShapes& shapes) {
  static_assert(sizeof(ShapesHead) <= sizeof(Tensor));
  const auto count = static_cast<uint32_t>(shapes.tensors.size());
  uint32_t place = next_place_.load(std::memory_order_relaxed);
  // The tensors must lie in one piece, and 0 is no place.
  if (const uint32_t left = slot_count_ - place % slot_count_; left <= count) place += left;
  if (place == 0) place = 1;
  Tensor* slots = &slots_[place % slot_count_];
  Store(slots, ShapesHead{{description, place}, shapes.blocks, shapes.mix_blocks, count});
  std::ranges::copy(shapes.tensors, slots + 1);
  next_place_.store(place + 1 + count, std::memory_order_relaxed);
  return place;
}

bool OpCatalog::IsFresh(OpKey key) const {
  return key.shapes == 0 ||
         next_place_.load(std::memory_order_relaxed) - key.shapes < slot_count_ / 4;
}

std::optional<OpShapes> OpCatalog::FindShapes(OpKey key) const {
  const std::lock_guard lock(mutex_);
  // The oldest quarter is withheld, so that the caller has time to read what it gets.
  const uint32_t age = next_place_.load(std::memory_order_relaxed) - key.shapes;
  if (age == 0 || age >= slot_count_ / 4 * 3) return std::nullopt;
  const size_t slot = key.shapes % slot_count_;
  const auto head = Load<ShapesHead>(&slots_[slot]);
  if (head.key.description != key.description || head.key.shapes != key.shapes ||
      head.tensors >= slot_count_ - slot) {
    return std::nullopt;
  }
  return OpShapes{head.blocks, head.mix_blocks, {&slots_[slot] + 1, head.tensors}};
}

const MetricEvaluator* OpCatalog::EvaluatorFor(const DeviceInfo& device) {
  const std::string key = absl::StrCat(
      static_cast<int>(device.chip), ";", device.cube_cores, ";", device.vector_cores, ";",
      device.core_mhz, ";", device.metric_group, ";", absl::StrJoin(device.cube_events, ","));
  const std::lock_guard lock(mutex_);
  std::unique_ptr<MetricEvaluator>& evaluator = evaluators_[key];
  if (evaluator == nullptr) evaluator = std::make_unique<MetricEvaluator>(device.task_metrics);
  return evaluator.get();
}

uint64_t OpCatalog::AddCounters(const RecentCounters& counters) {
  const std::lock_guard lock(mutex_);
  constexpr uint64_t kCheckEvery = 256;
  if (last_sequence_ % kCheckEvery == 0) {
    const size_t allowed = MemoryAllowance(MemoryUse::kCounters);
    while (!counters_.empty() && MemoryInUse(MemoryUse::kCounters) > allowed) counters_.pop_front();
  }
  if (counters_.size() == kCountersKept) counters_.pop_front();
  counters_.push_back(counters);
  // At a million operators a second, the numbers go round in twelve days; 0 is not one of them.
  last_sequence_ = last_sequence_ % OpRecord::kMaxSequence + 1;
  return last_sequence_;
}

std::optional<RecentCounters> OpCatalog::FindCounters(uint64_t sequence) const {
  const std::lock_guard lock(mutex_);
  const uint64_t age =
      (last_sequence_ + OpRecord::kMaxSequence - sequence) % OpRecord::kMaxSequence;
  if (age >= counters_.size()) return std::nullopt;
  return counters_[counters_.size() - 1 - age];
}

}  // namespace aclprof
