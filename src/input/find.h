// Finds the runs in what a user points at.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace aclprof {

// Where results that were exported again go by default. The search leaves such a folder out.
inline constexpr const char* kReexportFolder = "aclprof_output";
inline constexpr const char* kVendorOutputFolder = "mindstudio_profiler_output";
inline constexpr const char* kTorchOutputFolder = "ASCEND_PROFILER_OUTPUT";

// What there is of one run.
struct FoundRun {
  std::filesystem::path path;  // Its folder, or its file if it has no folder to itself.
  bool raw = false;            // `path` is a capture, ours or the vendor's.
  std::filesystem::path database;
  std::vector<std::filesystem::path> table;  // The slices of one operator table.
  std::filesystem::path torch_folder;        // The *_ascend_pt directory around a capture.
  int32_t rank = -1;                         // If the PyTorch profiler's files say.

  bool has_results() const { return !database.empty() || !table.empty(); }
  // A profiler made and named its folder, for this run alone.
  bool is_profilers_folder() const;
  std::string name() const;
};

// The notes that aclprof leaves beside a file of results that it wrote; empty if there are none.
std::filesystem::path ExportNotesOf(const std::filesystem::path& results);

// The runs in a file, or in a folder at any depth, in order of path. If there is none, the error is
// NotFound and says what was looked for.
absl::StatusOr<std::vector<FoundRun>> FindRuns(const std::filesystem::path& path);

}  // namespace aclprof
