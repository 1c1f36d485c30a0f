#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "runtime/features/statistics/stats_feed.h"

namespace aclprof {

// The statistics and this process's losses, in the text exposition format.
std::string PrometheusText(std::span<const LiveStat> stats);

// A reader sees the old file or the new, never a part. "%p" in the path stands for the pid.
absl::Status WritePrometheusFile(const std::filesystem::path& path,
                                 std::span<const LiveStat> stats);

}  // namespace aclprof
