#include "analysis/operator_table.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {
namespace {

// With 64 bits and at most 2^19 operators, a collision has odds below 1 in 10^8.
uint64_t HashOf(const OperatorTable::Description& description, OperatorTable::Tensors tensors) {
  const absl::string_view head = Absl(AsText(BytesOf(description)));
  const absl::string_view rest(reinterpret_cast<const char*>(tensors.data()), tensors.size_bytes());
  return absl::HashOf(head, rest);
}

}  // namespace

bool OperatorTable::Knows(const Description& description, Tensors tensors) const {
  return by_hash_.contains(HashOf(description, tensors));
}

const Operator* OperatorTable::Intern(const Description& description, Tensors tensors) {
  const uint64_t hash = HashOf(description, tensors);
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) return found->second;
  if (operators_.size() < kMaxOperators) return Add(hash, description, tensors);
  if (operators_.size() == kMaxOperators) {
    context_.Note(absl::StrCat("there are more than ", kMaxOperators,
                               " distinct operators: further ones have no shapes"));
  }
  if (!tensors.empty()) return Intern(description, {});
  if (operators_.size() < 2 * kMaxOperators) return Add(hash, description, {});
  ++context_.losses[Loss::kNamesDropped];
  return nullptr;
}

const Operator* OperatorTable::WithBlocks(const Operator& op, uint32_t block_dim) {
  Description description = descriptions_[op.id];
  description.block_dim = block_dim;
  const Operator* changed = Intern(description, op.tensors);
  return changed != nullptr ? changed : &op;
}

const Operator* OperatorTable::Add(uint64_t hash, const Description& description, Tensors tensors) {
  const uint32_t blocks = description.block_dim & 0xFFFF;
  operators_.push_back({
      .id = static_cast<uint32_t>(operators_.size()),
      .name = context_.names.Name(description.name),
      .detailed = description.detailed != 0,
      .type = context_.names.Name(description.type),
      .kind = description.kind,
      .blocks = blocks,
      .mix_blocks = blocks * (description.block_dim >> 16),
      .hf32 = (description.flags & 1) != 0,
      .is_static = description.is_static != 0,
      .tensors = {tensors.begin(), tensors.end()},
  });
  descriptions_.push_back(description);
  context_.sink.OnOperator(operators_.back());
  return by_hash_[hash] = &operators_.back();
}

}  // namespace aclprof
