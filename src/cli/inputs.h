// The captures that a command is given.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/window.h"

namespace aclprof {

struct Input {
  std::filesystem::path path;  // Of a PROF_* directory.
  std::unique_ptr<RecordSource> source;
  Selection selection;

  std::string name() const { return path.filename(); }
  // Gives `sink` the selected events, and shows progress on a terminal.
  absl::Status Analyze(const AnalysisOptions& options, EventSink& sink) const;
};

// Each path must be a capture of either format, or a folder that has some. One that cannot be read,
// or lacks the window's steps, is left out with a warning, unless all are so.
absl::StatusOr<std::vector<Input>> OpenInputs(const std::vector<std::string>& paths,
                                              const WindowFlags& flags);

}  // namespace aclprof
