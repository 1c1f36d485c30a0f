#include "cli/inputs.h"

#include <algorithm>
#include <set>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/progress.h"
#include "export/exporter.h"

namespace aclprof {
namespace {

absl::StatusOr<std::vector<Input>> FindInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code error;
    const std::filesystem::path directory = std::filesystem::canonical(path, error);
    if (!error) std::filesystem::directory_iterator(directory, error);
    if (error)
      return absl::NotFoundError(absl::StrCat("cannot open ", path, ": ", error.message()));
    const std::vector<std::filesystem::path> captures = FindCaptures(directory);
    if (captures.empty()) {
      return absl::NotFoundError(absl::StrCat(
          "no capture in ", path, ": give a PROF_* directory with its raw data, or its parent"));
    }
    for (const std::filesystem::path& capture : captures) {
      if (seen.insert(capture).second) inputs.push_back({capture});
    }
  }
  return inputs;
}

// Drops the inputs that fail, and fails as the last one did if that leaves none.
absl::Status KeepUsable(std::vector<Input>& inputs,
                        absl::FunctionRef<absl::Status(Input&)> prepare) {
  std::vector<Input> usable;
  for (Input& input : inputs) {
    const absl::Status status = prepare(input);
    if (status.ok()) {
      usable.push_back(std::move(input));
    } else if (usable.empty() && &input == &inputs.back()) {
      return absl::DataLossError(status.message());
    } else {
      Complain(Std(status.message()));
    }
  }
  inputs = std::move(usable);
  return absl::OkStatus();
}

}  // namespace

absl::Status Input::Analyze(const AnalysisOptions& options, EventSink& sink) const {
  return aclprof::Analyze(*source, selection, options, sink, Progress(name()).Reading());
}

absl::StatusOr<std::vector<Input>> OpenInputs(const std::vector<std::string>& paths,
                                              const WindowFlags& flags) {
  ASSIGN_OR_RETURN(const Window window, flags.Read());
  ASSIGN_OR_RETURN(std::vector<Input> inputs, FindInputs(paths));
  int64_t origin_ns = INT64_MAX;
  const auto open = [&](Input& input) -> absl::Status {
    ASSIGN_OR_RETURN(input.source, OpenAnyCapture(input.path));
    origin_ns = std::min(origin_ns, UnixNs(input.source->info(), input.source->info().start_ns));
    return absl::OkStatus();
  };
  const auto select = [&](Input& input) {
    const auto selection =
        window.Select(*input.source, origin_ns, Progress(input.name()).Reading());
    if (!selection.ok()) {
      return absl::NotFoundError(absl::StrCat(input.name(), ": ", selection.status().message()));
    }
    input.selection = *selection;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(KeepUsable(inputs, open));
  RETURN_IF_ERROR(KeepUsable(inputs, select));
  return inputs;
}

}  // namespace aclprof
