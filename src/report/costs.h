// The things that time is spent on, each with a small number.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace aclprof::report {

enum class CostKind : uint8_t {
  kOperator,
  kCollective,  // Its whole run, hidden by computation or not.
  kTask,        // Anything else on a stream.
  kRange,
  kCall,
  // These two are only ever causes of a step's excess.
  kSlowDevice,
  kUnexplained,
  // A device that is not computing is in exactly one of the following states.
  kExposed,  // By collective.
  kIdleInRange,
  kIdleInCall,
  kIdleUnmarked,
  kIdleQueued,
  kIdleCopying,
  kIdle,  // The cause is unknown.
};
inline constexpr size_t kCostKinds = static_cast<size_t>(CostKind::kIdle) + 1;

constexpr bool IsIdle(CostKind kind) { return kind >= CostKind::kIdleInRange; }

struct Cost {
  CostKind kind = CostKind::kOperator;
  std::string name;  // Empty for a kind that has only one cost.

  auto operator<=>(const Cost&) const = default;

  std::string_view key() const;  // Of the kind, in JSON.
  std::string Phrase() const;    // "idle in range preprocess"
  std::string Place() const;     // Of the host's time: "in range preprocess".
};

using CostId = uint32_t;

class Costs {
 public:
  // Messages may never repeat. Past this many of a kind, new names share one cost.
  static constexpr size_t kMaxNames = 50'000;

  CostId IdOf(CostKind kind, std::string_view name = {});

  const Cost& operator[](CostId id) const { return costs_[id]; }
  size_t size() const { return costs_.size(); }

 private:
  std::vector<Cost> costs_;
  std::array<absl::flat_hash_map<std::string, CostId>, kCostKinds> ids_;
};

inline std::string_view OrUnnamed(std::string_view name) {
  return name.empty() ? "(unnamed)" : name;
}

struct Amount {
  CostId cost;
  double ns;
};

// Largest first.
void SortAmounts(std::vector<Amount>& amounts);

}  // namespace aclprof::report
