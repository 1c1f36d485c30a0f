// From a folder to events, the same way for the command and for Python.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/analysis.h"
#include "export/event_router.h"
#include "format/record_source.h"

namespace aclprof {

// `directory` if it is a capture of either format, or else those up to two levels down, in order.
std::vector<std::filesystem::path> FindCaptures(const std::filesystem::path& directory);
absl::StatusOr<std::unique_ptr<RecordSource>> OpenAnyCapture(
    const std::filesystem::path& directory);

using StepRange = std::pair<uint64_t, uint64_t>;  // Inclusive.

// Takes a pass over the source, as far as the last of the steps.
absl::StatusOr<Selection> SelectSteps(RecordSource& source, StepRange steps,
                                      const ReadOptions& read = {});
// Everything; but a capture that was bounded by steps also holds some records from around them.
absl::StatusOr<Selection> SelectRecorded(RecordSource& source, const ReadOptions& read = {});

// Gives `sink` the selected events, OnFinish last. Can be repeated. What events point to is gone
// when it returns.
absl::Status Analyze(RecordSource& source, const Selection& selection,
                     const AnalysisOptions& options, EventSink& sink, ReadOptions read = {});

}  // namespace aclprof
