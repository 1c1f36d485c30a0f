// The second pass: what happened during chosen periods.
#pragma once

#include <span>
#include <vector>

#include "report/profile.h"
#include "report/span.h"

namespace aclprof::report {

struct Inspection {
  Period period;
  // The parts of the period: operators, exposed collectives and causes of idling, as a mean over
  // its devices. In a capture without devices, the ranges within it.
  absl::flat_hash_map<CostId, double> parts;
  std::vector<Span> spans;  // Those that overlap the period, in no order.
  uint64_t spans_left_out = 0;
};

// One for each period, in the same order. Each keeps its longest `max_spans`.
absl::StatusOr<std::vector<Inspection>> Inspect(std::span<const Source> sources, Profile& profile,
                                                std::span<const Period> periods, size_t max_spans);

}  // namespace aclprof::report
