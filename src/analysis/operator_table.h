#pragma once

#include <deque>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "analysis/context.h"

namespace aclprof {

// Keeps each distinct Operator once, and finds it again by a hash of what was reported.
class OperatorTable {
 public:
  // Past this many, new operators are kept without their tensors; past twice as many, not at all.
  static constexpr size_t kMaxOperators = 1 << 18;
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

 private:
  const Operator* Add(uint64_t hash, const Description& description, Tensors tensors);

  Context& context_;
  std::deque<Operator> operators_;
  std::vector<Description> descriptions_;  // By id.
  absl::flat_hash_map<uint64_t, const Operator*> by_hash_;
};

}  // namespace aclprof
