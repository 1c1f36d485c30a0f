// The runs that a command is given.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/window.h"
#include "input/find.h"

namespace aclprof {

struct Input {
  FoundRun run;
  std::unique_ptr<Source> source;
  Selection selection;

  std::string name() const { return run.name(); }
  // Gives `sink` the selected events, and shows progress on a terminal.
  absl::Status Analyze(const AnalysisOptions& options, EventSink& sink) const;
};

struct Inputs {
  std::vector<Input> usable;
  // Those that could not be opened, each with its name.
  std::vector<std::pair<std::string, absl::Status>> unreadable;
};

// Each path must be a file of results, or a folder that has some run. One that cannot be read, or
// lacks the window's steps, is left out with a warning, unless all are so.
absl::StatusOr<Inputs> OpenInputs(const std::vector<std::string>& paths, const WindowFlags& flags);

}  // namespace aclprof
