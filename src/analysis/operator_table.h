#pragma once

#include <span>
#include <utility>

#include "analysis/context.h"
#include "base/memory.h"

namespace aclprof {

// Keeps each distinct Operator once, and finds it again by a hash of what was reported.
class OperatorTable {
 public:
  // Past this many, new operators are kept without their tensors; past twice as many, not at all.
  static constexpr size_t kMaxOperators = 1 << 22;
  static constexpr size_t kMaxTensors = 4096;  // Of one operator.

  struct Description {
    uint64_t name = 0;
    uint64_t type = 0;
    OperatorKind kind = OperatorKind::kInvalid;
    uint32_t block_dim =
        0;  // The blocks; above 16 bits, the other kind of core has that many times more.
    uint32_t flags = 0;
    uint16_t detailed = false;
    uint16_t is_static = false;
  };
  static_assert(std::has_unique_object_representations_v<Description>, "hashed as bytes");
  using Tensors = std::span<const Tensor>;

  explicit OperatorTable(Context& context) : context_(context) {}

  bool Knows(const Description& description, Tensors tensors) const;
  // Null if the table is full.
  const Operator* Intern(const Description& description, Tensors tensors);
  // The same operator with the block count that the device chose for it.
  const Operator* WithBlocks(const Operator& op, uint32_t block_dim);

  // If many have been added, forgets those that nothing holds and that have not run again lately.
  void ForgetUnused();

 private:
  friend class OperatorRef;

  struct Entry : Operator {
    Description description;
    mutable uint32_t holders = 0;
    bool repeated = false;  // Since operators were last forgotten.
  };

  const Operator* Add(uint64_t hash, const Description& description, Tensors tensors);

  Context& context_;
  CountedMap<uint64_t, Entry> by_hash_;
  uint32_t next_id_ = 0;
  size_t added_bytes_ = 0;  // Since operators were last forgotten.
  MemoryCharge tensor_bytes_{MemoryUse::kAnalysis};
};

// A pointer to an operator of the table, or null, that keeps the operator from being forgotten.
class OperatorRef {
 public:
  OperatorRef(const Operator* op = nullptr) : entry_(static_cast<const OperatorTable::Entry*>(op)) {
    if (entry_ != nullptr) ++entry_->holders;
  }
  OperatorRef(const OperatorRef& other) : OperatorRef(other.entry_) {}
  OperatorRef(OperatorRef&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  OperatorRef& operator=(OperatorRef other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~OperatorRef() {
    if (entry_ != nullptr) --entry_->holders;
  }

  operator const Operator*() const { return entry_; }
  const Operator* operator->() const { return entry_; }

 private:
  const OperatorTable::Entry* entry_;
};

}  // namespace aclprof
