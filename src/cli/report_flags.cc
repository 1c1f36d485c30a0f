#include "cli/report_flags.h"

#include "base/status_macros.h"

namespace aclprof {

void ReportFlags::AddTo(std::vector<Flag>& flags) {
  flags.push_back({"--json", &json, "", "Print JSON instead of text"});
  flags.push_back({"--top", &top, "N", "Rows in each table (10; with --json, all)"});
  flags.push_back({"--step-range", &step_range, "NAME", "Take the ranges of this name as steps"});
  window.AddTo(flags);
}

size_t ReportFlags::rows() const { return top > 0 ? top : json ? SIZE_MAX : 10; }

absl::StatusOr<std::vector<report::Source>> ReportFlags::Open(
    const std::vector<std::string>& paths) const {
  if (top < 1 && top != -1) return absl::InvalidArgumentError("--top must be at least 1");
  if (!step_range.empty() && !window.steps.empty()) {
    return absl::InvalidArgumentError("with --step-range, give --from and --to, not --steps");
  }
  std::vector<report::Source> sources;
  std::vector<std::string> folders;
  for (const std::string& path : paths) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
      folders.push_back(path);
      continue;
    }
    if (!window.empty()) {
      return absl::InvalidArgumentError("--from, --to and --steps need a capture, not a table");
    }
    ASSIGN_OR_RETURN(sources.emplace_back(), report::OpenTable(path));
  }
  if (folders.empty()) return sources;

  const auto inputs = std::make_shared<std::vector<Input>>();
  ASSIGN_OR_RETURN(*inputs, OpenInputs(folders, window));
  for (size_t i = 0; i < inputs->size(); ++i) {
    sources.push_back({(*inputs)[i].name(), [inputs, i](EventSink& sink) {
                         return (*inputs)[i].Analyze({.ordered = true}, sink);
                       }});
  }
  return sources;
}

}  // namespace aclprof
