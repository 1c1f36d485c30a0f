// What happened during chosen periods.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "report/profile.h"
#include "report/span.h"

namespace aclprof::report {

struct Inspection {
  enum Purpose : uint8_t {
    kParts,
    kPartsInSteps,  // Only within the source's step spans, if it has any.
    kHost,          // The parts but for operators, and what the host was doing.
  };

  Period period;
  Purpose purpose = kParts;
  size_t max_spans = 0;  // It keeps the longest.

  // The parts of the period: operators, exposed collectives and causes of idling, as a mean over
  // its devices. In a capture without devices, the ranges within it, less their inner ones.
  absl::flat_hash_map<CostId, double> parts;
  std::vector<Span> spans;  // Those that overlap the period, in no order.
  uint64_t spans_left_out = 0;

  // With kHost: the longer waits of the device, cut to the period; or if the capture has no device,
  // the ranges and calls of the period's thread.
  bool on_host = false;
  std::vector<Span> waits;
  std::vector<ThreadSpan> thread_spans;
};

// Fills in each of `plan`, from the profile's spans.
absl::Status Inspect(std::span<const Source> sources, const Profile& profile,
                     std::deque<Inspection>& plan);

}  // namespace aclprof::report
