#include "cli/window.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "export/exporter.h"
#include "input/window_reach.h"

namespace aclprof {
namespace {

absl::StatusOr<std::optional<absl::Duration>> ParseOffset(const char* flag,
                                                          const std::string& text) {
  if (text.empty()) return std::nullopt;
  absl::Duration offset;
  if (absl::ParseDuration(text, &offset) && offset >= absl::ZeroDuration()) return offset;
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " takes a time with its unit, such as 1.5s or 200ms, not \"", text, "\""));
}

absl::StatusOr<StepRange> ParseSteps(const std::string& text) {
  const std::vector<std::string> ends = absl::StrSplit(text, absl::MaxSplits('-', 1));
  StepRange steps;
  if (absl::SimpleAtoi(ends.front(), &steps.first) &&
      absl::SimpleAtoi(ends.back(), &steps.second) && steps.first <= steps.second) {
    return steps;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--steps takes a number or a range such as 10-12, not \"", text, "\""));
}

}  // namespace

void WindowFlags::AddTo(std::vector<Flag>& flags) {
  flags.push_back({"--from", &from, "TIME", "Leave out what ended earlier, as in 1.5s or 200ms"});
  flags.push_back({"--to", &to, "TIME", "Leave out what started later"});
  flags.push_back({"--steps", &steps, "N[-M]", "Only this step, or these"});
  flags.push_back({"--step-range", &step_range, "PATTERNS",
                   "Take the ranges with these names as the steps, and leave out the rest"});
}

absl::StatusOr<Window> WindowFlags::Read() const {
  Window window{.step_range = step_range};
  if (!steps.empty()) {
    if (!from.empty() || !to.empty()) {
      return absl::InvalidArgumentError("give either --steps, or --from and --to");
    }
    ASSIGN_OR_RETURN(window.steps, ParseSteps(steps));
  }
  ASSIGN_OR_RETURN(window.from, ParseOffset("--from", from));
  ASSIGN_OR_RETURN(window.to, ParseOffset("--to", to));
  if (window.to && window.from > window.to)
    return absl::InvalidArgumentError("--from is after --to");
  return window;
}

absl::StatusOr<Selection> Window::Select(Source& source, int64_t origin_ns,
                                         const ReadOptions& read) const {
  if (steps) return SelectSteps(source, *steps, read, step_range);
  const bool recorded = !from && !to && source.info().step_window;
  if (recorded) return SelectSteps(source, kAllSteps, read, step_range);
  Selection selection;
  if (!step_range.empty()) {
    ASSIGN_OR_RETURN(const Selection all, SelectSteps(source, kAllSteps, read, step_range));
    selection = {.step_range = step_range, .step_spans = all.step_spans};
  }
  const absl::Duration origin = absl::Nanoseconds(ElapsedNs(source.info().epoch_ns, origin_ns));
  if (from) selection.begin_ns = absl::ToInt64Nanoseconds(origin + *from);
  if (to) selection.end_ns = absl::ToInt64Nanoseconds(origin + *to);
  RETURN_IF_ERROR(NarrowReading(source, selection));
  return selection;
}

}  // namespace aclprof
