#include "cli/inputs.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/progress.h"
#include "export/exporter.h"
#include "input/open.h"

namespace aclprof {
namespace {

absl::StatusOr<std::vector<FoundRun>> FindAll(const std::vector<std::string>& paths) {
  std::vector<FoundRun> all;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(const std::vector<FoundRun> runs, FindRuns(path));
    for (const FoundRun& run : runs) {
      if (seen.insert(run.path).second) all.push_back(run);
    }
  }
  return all;
}

// Warns of each input that was left out, but fails as the last did if none is left.
absl::Status CheckSomeLeft(const std::vector<Input>& left,
                           const std::vector<absl::Status>& failures) {
  for (const absl::Status& failure : failures) {
    if (left.empty() && &failure == &failures.back()) return absl::DataLossError(failure.message());
    Complain(Std(failure.message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Input::Analyze(const AnalysisOptions& options, EventSink& sink) const {
  Progress progress(name());
  ReadOptions read = progress.Reading();
  read.pipelined = true;
  return aclprof::Analyze(*source, selection, options, sink, read);
}

absl::StatusOr<Inputs> OpenInputs(const std::vector<std::string>& paths, const WindowFlags& flags) {
  ASSIGN_OR_RETURN(const Window window, flags.Read());
  ASSIGN_OR_RETURN(const std::vector<FoundRun> runs, FindAll(paths));
  std::vector<OpenedRun> opened = OpenRuns(runs);
  int64_t origin_ns = INT64_MAX;
  for (const auto& [run, source] : opened) {
    if (source.ok())
      origin_ns = std::min(origin_ns, SteadyUnixNs((*source)->info(), (*source)->info().start_ns));
  }
  Inputs inputs;
  std::vector<absl::Status> failures;
  for (auto& [run, source] : opened) {
    if (!source.ok()) {
      failures.push_back(inputs.unreadable.emplace_back(run.name(), source.status()).second);
    } else if (const auto selection =
                   window.Select(**source, origin_ns, Progress(run.name()).Reading());
               selection.ok()) {
      inputs.usable.push_back({run, *std::move(source), *selection});
    } else {
      failures.push_back(
          absl::NotFoundError(absl::StrCat(run.name(), ": ", selection.status().message())));
    }
  }
  RETURN_IF_ERROR(CheckSomeLeft(inputs.usable, failures));
  return inputs;
}

}  // namespace aclprof
