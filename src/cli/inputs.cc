#include "cli/inputs.h"

#include <algorithm>
#include <set>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/progress.h"
#include "export/exporter.h"
#include "input/open.h"

namespace aclprof {
namespace {

absl::StatusOr<std::vector<Input>> FindInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(const std::vector<FoundRun> runs, FindRuns(path));
    for (const FoundRun& run : runs) {
      if (seen.insert(run.path).second) inputs.push_back({run});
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

absl::StatusOr<Inputs> OpenInputs(const std::vector<std::string>& paths, const WindowFlags& flags) {
  ASSIGN_OR_RETURN(const Window window, flags.Read());
  Inputs inputs;
  ASSIGN_OR_RETURN(inputs.usable, FindInputs(paths));
  int64_t origin_ns = INT64_MAX;
  const auto open = [&](Input& input) -> absl::Status {
    auto source = OpenRun(input.run);
    if (!source.ok()) return inputs.unreadable.emplace_back(input.name(), source.status()).second;
    input.source = *std::move(source);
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
  RETURN_IF_ERROR(KeepUsable(inputs.usable, open));
  RETURN_IF_ERROR(KeepUsable(inputs.usable, select));
  return inputs;
}

}  // namespace aclprof
