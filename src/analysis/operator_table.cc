#include "analysis/operator_table.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {
namespace {

// With 64 bits and at most 2^23 operators, a collision has odds of about 2 in 10^6.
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
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) {
    found->second.repeated = true;
    return &found->second;
  }
  if (by_hash_.size() < kMaxOperators) return Add(hash, description, tensors);
  if (by_hash_.size() == kMaxOperators) {
    context_.Note(absl::StrCat("there are more than ", kMaxOperators,
                               " distinct operators: further ones have no shapes"));
  }
  if (!tensors.empty()) return Intern(description, {});
  if (by_hash_.size() < 2 * kMaxOperators) return Add(hash, description, {});
  ++context_.losses[Loss::kNamesDropped];
  return nullptr;
}

const Operator* OperatorTable::WithBlocks(const Operator& op, uint32_t block_dim) {
  Description description = static_cast<const Entry&>(op).description;
  description.block_dim = block_dim;
  const Operator* changed = Intern(description, op.tensors);
  return changed != nullptr ? changed : &op;
}

const Operator* OperatorTable::Add(uint64_t hash, const Description& description, Tensors tensors) {
  const uint32_t blocks = description.block_dim & 0xFFFF;
  Operator op{
      .id = next_id_++,
      .name = context_.names.Name(description.name),
      .detailed = description.detailed != 0,
      .type = context_.names.Name(description.type),
      .kind = description.kind,
      .blocks = blocks,
      .mix_blocks = blocks * (description.block_dim >> 16),
      .hf32 = (description.flags & 1) != 0,
      .is_static = description.is_static != 0,
      .tensors = {tensors.begin(), tensors.end()},
  };
  const Entry& entry = by_hash_.try_emplace(hash, Entry{std::move(op), description}).first->second;
  tensor_bytes_.Add(tensors.size_bytes());
  added_bytes_ += sizeof(Entry) + tensors.size_bytes();
  context_.sink.OnOperator(entry);
  return &entry;
}

void OperatorTable::ForgetUnused() {
  constexpr size_t kLeastBytes = 1 << 20;
  // A look at every operator is paid for by those that were added.
  if (added_bytes_ < std::max(kLeastBytes, by_hash_.size() * sizeof(Entry) / 4)) return;
  added_bytes_ = 0;
  for (auto at = by_hash_.begin(); at != by_hash_.end();) {
    Entry& entry = at->second;
    if (std::exchange(entry.repeated, false) || entry.holders != 0) {
      ++at;
      continue;
    }
    tensor_bytes_.Set(tensor_bytes_.bytes() - Tensors(entry.tensors).size_bytes());
    at = by_hash_.erase(at);
  }
}

}  // namespace aclprof
