#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "records/record_source.h"

namespace aclprof {

// Whether `directory` is a PROF_* directory in our own format.
bool IsCapture(const std::filesystem::path& directory);

// Also recovers what a killed process left in its rings.
absl::StatusOr<std::unique_ptr<RecordSource>> OpenCapture(const std::filesystem::path& directory);

}  // namespace aclprof
