#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "cli/command.h"
#include "input/selection.h"

namespace aclprof {

// The part of a capture that the user asks for: steps, times, or with neither all of it.
struct Window {
  std::optional<StepRange> steps;
  std::optional<absl::Duration> from;
  std::optional<absl::Duration> to;
  std::string step_range;

  // Times count from `origin_ns`, which is Unix time.
  absl::StatusOr<Selection> Select(Source& source, int64_t origin_ns,
                                   const ReadOptions& read) const;
};

struct WindowFlags {
  std::string from;
  std::string to;
  std::string steps;
  std::string step_range;

  void AddTo(std::vector<Flag>& flags);
  bool empty() const { return from.empty() && to.empty() && steps.empty() && step_range.empty(); }
  absl::StatusOr<Window> Read() const;
};

}  // namespace aclprof
