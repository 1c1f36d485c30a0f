#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "analysis/events.h"
#include "records/record_source.h"

namespace aclprof {

// Writes `source` as the vendor's raw directory `root`, and tells `findings` of notes and losses.
absl::Status ExportProf(RecordSource& source, const ReadOptions& options,
                        const std::filesystem::path& root, EventSink& findings);

}  // namespace aclprof
