#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "runtime/features/statistics/snapshot.h"

namespace aclprof {

// The statistics and this process's losses, in the text exposition format.
std::string PrometheusText(const LiveSnapshot& snapshot);

// A reader sees the old file or the new, never a part. "%p" in the path stands for the pid.
absl::Status WritePrometheusFile(const std::filesystem::path& path, const LiveSnapshot& snapshot);

// Replaces this process's file in the folder, or without a snapshot removes it. It also removes
// those that killed processes have left.
absl::Status UpdatePrometheusFolder(const std::filesystem::path& folder,
                                    const LiveSnapshot* snapshot);

}  // namespace aclprof
