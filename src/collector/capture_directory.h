#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "records/record_sink.h"

namespace aclprof {

// Makes a new PROF_* directory under `parent`, named as the vendor names its own, and any parents.
absl::StatusOr<std::filesystem::path> MakeCaptureDirectory(const std::filesystem::path& parent);

// Describes this process, as of now.
CaptureInfo DescribeProcess(BackendKind backend, uint64_t flags);

}  // namespace aclprof
