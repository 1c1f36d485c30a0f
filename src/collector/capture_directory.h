#pragma once

#include <filesystem>
#include <optional>

#include "absl/status/statusor.h"
#include "records/record_sink.h"

namespace aclprof {

// A new name for a PROF_* directory under `parent`, as the vendor names its own.
std::filesystem::path NameCaptureDirectory(const std::filesystem::path& parent);
// Also makes any parents.
absl::Status MakeCaptureDirectory(const std::filesystem::path& directory);

// The free space of a file system that a capture leaves to others: half of what was free when the
// capture began, but no more than a tenth of the file system, and otherwise at least 64 MiB.
class DiskReserve {
 public:
  // An error if `bytes` more in the directory would take from the reserve.
  absl::Status Check(const std::filesystem::path& directory, uint64_t bytes);

 private:
  std::optional<uint64_t> reserve_;
};

int32_t RankFromEnvironment();  // Or -1.

// Describes this process, as of now.
CaptureInfo DescribeProcess(BackendKind backend, uint64_t flags);

}  // namespace aclprof
