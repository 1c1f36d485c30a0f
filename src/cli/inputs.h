// How every command opens captures and runs the analysis over them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "analysis/analysis.h"
#include "cli/command.h"
#include "export/event_router.h"
#include "format/record_source.h"

namespace aclprof {

struct Input {
  std::filesystem::path path;  // Of a PROF_* directory.
  bool is_vendors = false;
  std::unique_ptr<RecordSource> source;

  std::string name() const { return path.filename(); }
};

// Each path is a capture of either format, or a folder that has some up to two levels down. Warns
// of a capture that cannot be opened. Fails if a path holds none, or none can be opened.
absl::StatusOr<std::vector<Input>> OpenInputs(const std::vector<std::string>& paths);

// An input whose records cannot be read costs only itself, with a warning, unless all are so.
absl::StatusOr<Exit> ForEachInput(const std::vector<Input>& inputs,
                                  absl::FunctionRef<absl::Status(const Input&)> work);

// --from, --to and --steps.
struct WindowFlags {
  std::string from;
  std::string to;
  std::string steps;

  void AddTo(std::vector<Flag>& flags);
  bool empty() const { return from.empty() && to.empty() && steps.empty(); }
};

// The part of each input that the flags ask for. Times count from the start of the earliest input.
// Finding steps takes a pass over the input, as far as the last of them.
absl::StatusOr<Selection> Select(const WindowFlags& window, const std::vector<Input>& all,
                                 const Input& input);

// Gives `sink` the selected events, OnFinish last, and shows progress on a terminal. Can be
// repeated. What events point to is gone when it returns.
absl::Status Analyze(const Input& input, const Selection& selection, const AnalysisOptions& options,
                     EventSink& sink);

}  // namespace aclprof
