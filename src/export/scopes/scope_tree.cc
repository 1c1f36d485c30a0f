#include "export/scopes/scope_tree.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {
namespace {

uint64_t ScopeKey(ScopeId parent, UserRange::Role role, std::string_view name) {
  return absl::HashOf(parent, role, Absl(name));
}

// "layers.12 (Block)" becomes "layers.* (Block)". The members of a sequence, such as "0 (Conv2d)",
// are not alike and stay apart.
std::string WithoutLayerNumber(std::string_view name) {
  for (size_t dot = name.find('.'); dot < name.find(' '); dot = name.find('.', dot + 1)) {
    const size_t end = std::min(name.find_first_not_of("0123456789", dot + 1), name.size());
    if (end > dot + 1 && (end == name.size() || name[end] == '.' || name[end] == ' ')) {
      return absl::StrCat(Absl(name.substr(0, dot)), ".*", Absl(name.substr(end)));
    }
  }
  return std::string(name);
}

}  // namespace

std::string_view Scope::kind() const {
  constexpr std::string_view kKinds[] = {"range", "module", "operator"};
  return kKinds[static_cast<size_t>(role)];
}

ScopeId ScopeTree::Child(ScopeId parent, UserRange::Role role, std::string_view name) {
  const uint64_t key = ScopeKey(parent, role, name);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  if (ids_.size() >= kMaxScopes || scopes_[parent].depth == kMaxDepth) return parent;
  const bool folds = folds_layers_ && role == UserRange::Role::kModule;
  const ScopeId id = Add(parent, role, folds ? WithoutLayerNumber(name) : std::string(name));
  return ids_[key] = id;
}

ScopeId ScopeTree::Add(ScopeId parent, UserRange::Role role, std::string name) {
  const auto [entry, added] = ids_.try_emplace(ScopeKey(parent, role, name), scopes_.size());
  if (added) scopes_.push_back({parent, scopes_[parent].depth + 1, role, std::move(name)});
  return entry->second;
}

void ScopeTree::Sum() {
  std::vector<double> inner_ns(scopes_.size());
  for (Scope& scope : scopes_) scope.device_ns = scope.device_self_ns;
  for (auto id = static_cast<ScopeId>(scopes_.size()); id-- != 0;) {
    Scope& scope = scopes_[id];
    // It has less only if it was not counted, as one that never ended.
    scope.host_ns = std::max(scope.host_ns, inner_ns[id]);
    scope.host_self_ns = scope.host_ns - inner_ns[id];
    if (id == kRoot) break;
    inner_ns[scope.parent] += scope.host_ns;
    scopes_[scope.parent].device_ns += scope.device_ns;
  }
}

std::vector<ScopeId> ScopeTree::Heaviest(size_t count) const {
  const Scope& root = scopes_[kRoot];
  const auto weight = [&](ScopeId id) {
    return std::max(scopes_[id].device_ns / std::max(root.device_ns, 1.0),
                    scopes_[id].host_ns / std::max(root.host_ns, 1.0));
  };
  std::vector<ScopeId> ranked(scopes_.size() - 1);
  std::iota(ranked.begin(), ranked.end(), 1);
  std::erase_if(ranked, [&](ScopeId id) { return scopes_[id].count == 0 && weight(id) == 0; });
  // No child is heavier than its parent, which therefore stays ahead.
  std::ranges::stable_sort(ranked, std::greater(), weight);
  ranked.resize(std::min(count, ranked.size()));

  absl::flat_hash_map<ScopeId, std::vector<ScopeId>> children;
  for (const ScopeId id : ranked) children[scopes_[id].parent].push_back(id);
  std::vector<ScopeId> ordered;
  for (std::vector<ScopeId> pending = {kRoot}; !pending.empty();) {
    const ScopeId id = pending.back();
    pending.pop_back();
    if (id != kRoot) ordered.push_back(id);
    const std::vector<ScopeId>& inner = children[id];
    pending.insert(pending.end(), inner.rbegin(), inner.rend());
  }
  return ordered;
}

}  // namespace aclprof
