#include "runtime/features/subscriptions/op_catalog.h"

#include <xxhash.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/features/subscriptions/op_record.h"

namespace aclprof {
namespace {

std::pair<uint64_t, uint64_t> Fingerprint(const OpDescription& op) {
  std::string text = absl::StrCat(op.name.size(), ",", op.type.size(), ",", op.stream, ",",
                                  op.blocks, ",", op.mix_blocks, ",", op.name, op.type, op.core);
  for (const Tensor& tensor : op.tensors) text += AsText(BytesOf(tensor));
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.high64, hash.low64};
}

}  // namespace

OpCatalog& OpCatalog::Get() {
  static auto* const catalog = new OpCatalog;
  return *catalog;
}

uint32_t OpCatalog::Add(OpDescription description) {
  const std::lock_guard lock(mutex_);
  const uint32_t id = count_.load(std::memory_order_relaxed) + 1;
  auto fingerprint = Fingerprint(description);
  if (id > kMaxWithShapes && !ids_.contains(fingerprint)) {
    description.tensors = {};
    fingerprint = Fingerprint(description);
  }
  if (const auto found = ids_.find(fingerprint); found != ids_.end()) return found->second;
  if (id > kMaxDescriptions) return 0;

  OpDescription*& block = blocks_[id / kBlockSize];
  if (block == nullptr) block = new OpDescription[kBlockSize];
  block[id % kBlockSize] = std::move(description);
  ids_[fingerprint] = id;
  count_.store(id, std::memory_order_release);
  return id;
}

const MetricEvaluator* OpCatalog::EvaluatorFor(const DeviceInfo& device) {
  const std::string key = absl::StrCat(
      static_cast<int>(device.chip), ";", device.cube_cores, ";", device.vector_cores, ";",
      device.core_mhz, ";", device.metric_group, ";", absl::StrJoin(device.cube_events, ","));
  const std::lock_guard lock(mutex_);
  const MetricEvaluator*& evaluator = evaluators_[key];
  if (evaluator == nullptr) evaluator = new MetricEvaluator(device.task_metrics);
  return evaluator;
}

uint64_t OpCatalog::AddCounters(const RecentCounters& counters) {
  const std::lock_guard lock(mutex_);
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
