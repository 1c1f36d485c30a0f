// From a part of a source to events, the same way for the command and for Python.
#pragma once

#include "absl/status/statusor.h"
#include "input/event_router.h"
#include "input/source.h"

namespace aclprof {

using StepRange = std::pair<uint64_t, uint64_t>;  // Inclusive.
inline constexpr StepRange kAllSteps = {0, UINT64_MAX};

// Takes a pass over the source, as far as the last of the steps. With a `step_range`, the ranges
// that match it are the steps.
absl::StatusOr<Selection> SelectSteps(Source& source, StepRange steps, const ReadOptions& read = {},
                                      const std::string& step_range = "");
// Everything; but a capture that was bounded by steps also holds some records from around them.
absl::StatusOr<Selection> SelectRecorded(Source& source, const ReadOptions& read = {});

// Source::Analyze, for the selected events.
absl::Status Analyze(Source& source, const Selection& selection, AnalysisOptions options,
                     EventSink& sink, ReadOptions read = {});

}  // namespace aclprof
