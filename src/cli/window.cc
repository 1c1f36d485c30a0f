#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "base/status_macros.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "export/exporter.h"

namespace aclprof {
namespace {

using StepRange = std::pair<uint64_t, uint64_t>;

// Devices can be this many steps apart.
constexpr uint64_t kStepSlack = 8;

absl::StatusOr<absl::Duration> ParseOffset(const char* flag, const std::string& text) {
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

class StepFinder final : public EventSink {
 public:
  explicit StepFinder(StepRange wanted) : wanted_(std::move(wanted)) {}

  void OnStep(const Step& step) override {
    if (step.source < source_) return;
    if (step.source > source_) {
      source_ = step.source;
      found_.reset();
      seen_.reset();
    }
    seen_ = {std::min(step.index, seen_ ? seen_->first : UINT64_MAX),
             std::max(step.index, seen_ ? seen_->second : 0)};
    if (step.index < wanted_.first || step.index > wanted_.second) return;
    if (!found_) found_ = Selection{step.start_ns, step.end_ns, wanted_};
    found_->begin_ns = std::min(found_->begin_ns, step.start_ns);
    found_->end_ns = std::max(found_->end_ns, step.end_ns);

    const StepTime& time = step.time;
    const int64_t first_ns = step.start_ns + time.preparing_ns;
    const int64_t last_ns = first_ns + time.stage_ns() + time.bubble_ns;
    auto& work = found_->work.try_emplace(step.device, first_ns, last_ns).first->second;
    work = {std::min(work.first, first_ns), std::max(work.second, last_ns)};
  }

  bool done() const {
    return found_ && seen_->second > wanted_.second && seen_->second - wanted_.second > kStepSlack;
  }

  absl::StatusOr<Selection> Result(const std::string& name) const {
    if (found_) return *found_;
    if (!seen_) return absl::NotFoundError(absl::StrCat(name, " has no steps"));
    return absl::NotFoundError(
        absl::StrCat(name, " has no such step: it has ", seen_->first, " to ", seen_->second));
  }

 private:
  StepRange wanted_;
  Step::Source source_ = Step::Source::kUserRange;
  std::optional<StepRange> seen_;
  std::optional<Selection> found_;
};

absl::StatusOr<Selection> SelectSteps(StepRange steps, const Input& input) {
  StepFinder finder(steps);
  Analysis analysis(finder, {.ordered = true});
  Progress progress(input.name());
  RETURN_IF_ERROR(input.source->Read(analysis, {.on_progress = [&](double share) {
                                       progress.Update(share);
                                       return !finder.done();
                                     }}));
  analysis.Finish();
  return finder.Result(input.name());
}

}  // namespace

void WindowFlags::AddTo(std::vector<Flag>& flags) {
  flags.push_back({"--from", &from, "TIME", "Leave out what ended earlier, as in 1.5s or 200ms"});
  flags.push_back({"--to", &to, "TIME", "Leave out what started later"});
  flags.push_back({"--steps", &steps, "N[-M]", "Only this step, or these"});
}

absl::StatusOr<Selection> Select(const WindowFlags& window, const std::vector<Input>& all,
                                 const Input& input) {
  if (!window.steps.empty()) {
    if (!window.from.empty() || !window.to.empty()) {
      return absl::InvalidArgumentError("give either --steps, or --from and --to");
    }
    ASSIGN_OR_RETURN(const StepRange steps, ParseSteps(window.steps));
    return SelectSteps(steps, input);
  }
  // Such a capture also holds some records from around its steps.
  if (window.empty() && input.source->info().step_window)
    return SelectSteps({0, UINT64_MAX}, input);
  int64_t origin_ns = INT64_MAX;
  for (const Input& other : all) {
    origin_ns = std::min(origin_ns, UnixNs(other.source->info(), other.source->info().start_ns));
  }
  const absl::Duration origin =
      absl::Nanoseconds(ElapsedNs(input.source->info().epoch_ns, origin_ns));
  Selection selection;
  if (!window.from.empty()) {
    ASSIGN_OR_RETURN(const absl::Duration from, ParseOffset("--from", window.from));
    selection.begin_ns = absl::ToInt64Nanoseconds(origin + from);
  }
  if (!window.to.empty()) {
    ASSIGN_OR_RETURN(const absl::Duration to, ParseOffset("--to", window.to));
    selection.end_ns = absl::ToInt64Nanoseconds(origin + to);
  }
  if (selection.begin_ns > selection.end_ns)
    return absl::InvalidArgumentError("--from is after --to");
  return selection;
}

absl::Status Analyze(const Input& input, const Selection& selection, const AnalysisOptions& options,
                     EventSink& sink) {
  EventRouter router(selection);
  router.Add(sink);
  Analysis analysis(selection.all_times() && !selection.device ? sink : router, options);
  Progress progress(input.name());
  ReadOptions read = progress.Reading();
  // Steps may be numbered by counting, so they are read from the start.
  if (!selection.steps) read.begin_ns = selection.begin_ns;
  read.end_ns = selection.end_ns;
  RETURN_IF_ERROR(input.source->Read(analysis, read));
  analysis.Finish();
  return absl::OkStatus();
}

}  // namespace aclprof
