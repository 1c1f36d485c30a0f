#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "records/record_source.h"

namespace aclprof {

// Whether `directory` holds the vendor's raw data: a host/data or device_<id>/data folder.
bool IsProfDirectory(const std::filesystem::path& directory);

// Never writes to the directory. Damage costs only what is damaged:
// - A cut slice, stray bytes or a bad magic number cost the records that they touch, and a missing
//   slice its own. Pretty-printed JSON, a byte-order mark and CRLF cost nothing.
// - Without info.json or sample.json, core counts and the counter's exact frequency are unknown.
// - Without start_info or host_start.log another part's is used, so start times can shift.
// - Without dev_start.log the first task is put 100 ms after the first launch.
// - Without the string dictionary, operators have no names.
absl::StatusOr<std::unique_ptr<RecordSource>> OpenProfDirectory(
    const std::filesystem::path& directory);

}  // namespace aclprof
