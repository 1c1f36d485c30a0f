#include "cli/report_flags.h"

#include "base/status_macros.h"

namespace aclprof {

void ReportFlags::AddTo(std::vector<Flag>& flags) {
  flags.push_back({"--json", &json, "", "Print JSON instead of text"});
  flags.push_back({"--top", &top, "N", "Rows in each table (10; with --json, all)"});
  window.AddTo(flags);
}

size_t ReportFlags::rows() const { return top > 0 ? top : json ? SIZE_MAX : 10; }

absl::StatusOr<std::vector<report::Source>> ReportFlags::Open(
    const std::vector<std::string>& paths) const {
  if (top < 1 && top != -1) return absl::InvalidArgumentError("--top must be at least 1");
  const auto inputs = std::make_shared<Inputs>();
  ASSIGN_OR_RETURN(*inputs, OpenInputs(paths, window));
  std::vector<report::Source> sources;
  for (Input& input : inputs->usable) {
    sources.push_back(
        {input.name(),
         [inputs, &input](EventSink& sink) { return input.Analyze({.ordered = true}, sink); },
         input.source->form(), std::exchange(input.selection.step_spans, nullptr)});
    // The steps of several devices need not start together.
    if (!window.steps.empty() && input.selection.work.size() == 1)
      sources.back().start_ns = input.selection.begin_ns;
  }
  for (const auto& [name, status] : inputs->unreadable) {
    sources.push_back(
        {name, [why = absl::DataLossError(status.message())](EventSink&) { return why; }});
  }
  return sources;
}

}  // namespace aclprof
