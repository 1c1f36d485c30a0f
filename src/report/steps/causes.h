// Splits a suspect's excess into causes, by what it has more of than steps like it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/inspect.h"
#include "report/steps/suspects.h"

namespace aclprof::report {

struct Cause {
  CostId cost;
  double ns;
  std::optional<ThreadState> state;  // Of the thread that the device waited for.
  uint64_t stack = 0;                // Of that thread, taken meanwhile.
  std::vector<std::string> frames;   // Of that stack, innermost first.

  bool is_held_up() const { return state && ThreadSpan{.state = *state}.is_held_up(); }
  std::string Phrase(const Costs& costs) const;   // "garbage collection, in range sample"
  std::string Summary(const Costs& costs) const;  // Without a place that does not matter.
};

// Largest first. They add up to the excess. Frames are left to the caller.
std::vector<Cause> CausesOf(const Suspect& suspect, const Inspection& step,
                            std::span<const Inspection* const> likes, Costs& costs);

}  // namespace aclprof::report
