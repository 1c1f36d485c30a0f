#include "analysis/dictionary.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {
namespace {

constexpr size_t kEntryOverheadBytes = 48;

uint64_t TypeKey(uint16_t level, uint32_t type) { return uint64_t{level} << 32 | type; }

}  // namespace

void Dictionary::AddString(uint64_t id, std::string_view text) {
  if (strings_.contains(id)) return;
  if (const std::string_view kept = Keep(text); !kept.empty()) strings_[id] = kept;
}

void Dictionary::AddTypeName(uint16_t level, uint32_t type, std::string_view name) {
  if (const std::string_view kept = Keep(name); !kept.empty()) {
    type_names_[TypeKey(level, type)] = kept;
  }
}

std::string_view Dictionary::Find(uint64_t id) const {
  const auto found = strings_.find(id);
  return found == strings_.end() ? std::string_view() : found->second;
}

std::string_view Dictionary::Name(uint64_t id) {
  if (id == 0 || id == StringId("")) return {};
  const std::string_view text = Find(id);
  return text.empty() ? Keep(absl::StrCat(id)) : text;
}

std::string_view Dictionary::TypeName(uint16_t level, uint32_t type, std::string_view built_in) {
  const auto found = type_names_.find(TypeKey(level, type));
  if (found != type_names_.end()) return found->second;
  return built_in.empty() ? Keep(absl::StrCat(type)) : built_in;
}

std::string_view Dictionary::Keep(std::string_view text) {
  const uint64_t hash = absl::Hash<absl::string_view>()(Absl(text));
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) return found->second;
  if (charge_.bytes() + text.size() > kMaxBytes) {
    ++losses_[Loss::kNamesDropped];
    return {};
  }
  charge_.Add(text.size() + kEntryOverheadBytes);
  return by_hash_[hash] = texts_.emplace_back(text);
}

}  // namespace aclprof
