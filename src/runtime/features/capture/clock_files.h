// The files from which torch_npu learns a capture's clocks. It reads them before it calls msprof,
// so the recording itself must leave them.
#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "hal/request.h"
#include "records/record_sink.h"

namespace aclprof {

// Whether torch_npu's profiler has named the folder in which captures are made.
inline bool IsTorchFolder(const std::filesystem::path& parent) {
  return (parent / "").parent_path().native().ends_with("_ascend_pt");
}

// Call it as the capture ends. `first` anchors the CPU's counter at its start.
absl::Status WriteClockFiles(const std::filesystem::path& directory, const CaptureInfo& capture,
                             const ClockAnchor& first, DeviceSet devices);

}  // namespace aclprof
