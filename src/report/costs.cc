#include "report/costs.h"

#include <algorithm>

#include "base/text.h"

namespace aclprof::report {
namespace {

struct KindWords {
  std::string_view key;
  std::string_view phrase;
};

constexpr std::array<KindWords, kCostKinds> kKindWords = {{
    {"operator", "operator "},
    {"collective", "collective "},
    {"task", "task "},
    {"range", "range "},
    {"call", "call "},
    {"slow_device", "a slower device (all operators alike)"},
    {"unexplained", "unexplained"},
    {"exposed", "exposed "},
    {"idle_in_range", "idle in range "},
    {"idle_in_call", "idle in call "},
    {"idle_unmarked", "idle outside every host range"},
    {"idle_queued", "idle between queued tasks"},
    {"idle_copying", "idle during copies"},
    {"idle", "idle (cause not recorded)"},
}};

}  // namespace

std::string_view Cost::key() const { return kKindWords[static_cast<size_t>(kind)].key; }

std::string Cost::Phrase() const {
  return std::string(kKindWords[static_cast<size_t>(kind)].phrase) + name;
}

std::string Cost::Place() const {
  return IsIdle(kind) ? Phrase().substr(std::string_view("idle ").size()) : "in " + Phrase();
}

CostId Costs::IdOf(CostKind kind, std::string_view name) {
  auto& ids = ids_[static_cast<size_t>(kind)];
  if (const auto found = ids.find(Absl(name)); found != ids.end()) return found->second;
  const auto [entry, added] =
      ids.try_emplace(ids.size() < kMaxNames ? Absl(name) : "(other names)", costs_.size());
  if (added) costs_.push_back({kind, entry->first});
  return entry->second;
}

void SortAmounts(std::vector<Amount>& amounts) {
  std::sort(amounts.begin(), amounts.end(), [](const Amount& a, const Amount& b) {
    return a.ns != b.ns ? a.ns > b.ns : a.cost < b.cost;
  });
}

}  // namespace aclprof::report
