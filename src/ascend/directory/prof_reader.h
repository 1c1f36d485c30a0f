#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "records/record_source.h"

namespace aclprof {

// Whether `directory` holds the vendor's raw data: a host/data or device_<id>/data folder.
bool IsProfDirectory(const std::filesystem::path& directory);

// Never writes to the directory.
absl::StatusOr<std::unique_ptr<RecordSource>> OpenProfDirectory(
    const std::filesystem::path& directory);

}  // namespace aclprof
