// Host and device time by scope: for each range, module and operator, under those around it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analysis/events.h"

namespace aclprof {

using ScopeId = uint32_t;

struct Scope {
  std::string_view kind() const;  // "range", "module" or "operator"

  ScopeId parent = 0;
  uint32_t depth = 0;  // From 1, but for the root.
  UserRange::Role role = UserRange::Role::kRange;
  std::string name;
  uint64_t count = 0;
  double host_ns = 0;
  double device_self_ns = 0;  // Of the work that it launched itself.

  // Set by Sum.
  double host_self_ns = 0;
  double device_ns = 0;
};

class ScopeTree {
 public:
  // It has the device time that was launched outside every scope.
  static constexpr ScopeId kRoot = 0;
  // Past these, the time of a new scope stays with the one around it.
  static constexpr size_t kMaxScopes = 200'000;
  static constexpr uint32_t kMaxDepth = 128;

  // With `folds_layers`, the modules "h.0" and "h.1" are one scope, "h.*".
  explicit ScopeTree(bool folds_layers) : folds_layers_(folds_layers), scopes_(1) {}

  // Gives `parent` if there is no room.
  ScopeId Child(ScopeId parent, UserRange::Role role, std::string_view name);

  // Call it after the last change.
  void Sum();

  Scope& operator[](ScopeId id) { return scopes_[id]; }
  const Scope& operator[](ScopeId id) const { return scopes_[id]; }
  size_t size() const { return scopes_.size(); }
  // Whether any scope launched work on a device.
  bool has_device_time() const { return scopes_[kRoot].device_ns > scopes_[kRoot].device_self_ns; }
  // At most `count` of the heaviest, each after its parent and its heavier siblings. A scope weighs
  // its share of all device time or of all host time, whichever is larger.
  std::vector<ScopeId> Heaviest(size_t count) const;

 private:
  ScopeId Add(ScopeId parent, UserRange::Role role, std::string name);

  bool folds_layers_;
  std::vector<Scope> scopes_;                   // A parent precedes its children.
  absl::flat_hash_map<uint64_t, ScopeId> ids_;  // By a hash of parent, role and name.
};

}  // namespace aclprof
