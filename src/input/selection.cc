#include "input/selection.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "input/window_reach.h"

namespace aclprof {
namespace {

// Devices can be this many steps apart.
constexpr uint64_t kStepSlack = 8;

class StepFinder final : public EventSink {
 public:
  explicit StepFinder(StepRange wanted, StepSpans* spans)
      : wanted_(std::move(wanted)), spans_(spans) {}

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
    if (spans_ != nullptr) spans_->Add(step);
    if (!found_)
      found_ = Selection{.begin_ns = step.start_ns, .end_ns = step.end_ns, .steps = wanted_};
    found_->begin_ns = std::min(found_->begin_ns, step.start_ns);
    found_->end_ns = std::max(found_->end_ns, step.end_ns);

    const StepTime& time = step.time;
    const int64_t first_ns = step.start_ns + time.preparing_ns;
    const int64_t last_ns = first_ns + time.stage_ns() + time.bubble_ns;
    auto& work = found_->work.try_emplace(step.device, first_ns, last_ns).first->second;
    work = {std::min(work.first, first_ns), std::max(work.second, last_ns)};
  }

  bool saw_steps() const { return seen_.has_value(); }
  bool done() const {
    return found_ && seen_->second > wanted_.second && seen_->second - wanted_.second > kStepSlack;
  }

  absl::StatusOr<Selection> Result() const {
    if (found_) return *found_;
    if (!seen_) return absl::NotFoundError("it has no steps");
    return absl::NotFoundError(
        absl::StrCat("no such step: it has ", seen_->first, " to ", seen_->second));
  }

 private:
  StepRange wanted_;
  StepSpans* spans_;
  Step::Source source_ = Step::Source::kUserRange;
  std::optional<StepRange> seen_;
  std::optional<Selection> found_;
};

absl::Status AnalyzeOrExplain(Source& source, EventSink& sink, const AnalysisOptions& options,
                              const ReadOptions& read) {
  try {
    return source.Analyze(sink, options, read);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        "reading it needs more memory than there is; it is damaged, or needs a window such as "
        "--steps");
  }
}

}  // namespace

absl::StatusOr<Selection> SelectSteps(Source& source, StepRange steps, const ReadOptions& read,
                                      const std::string& step_range) {
  const auto spans = step_range.empty() ? nullptr : std::make_shared<StepSpans>();
  StepFinder finder(steps, spans.get());
  const auto goes_on = [&](double share) {
    return (!read.on_progress || read.on_progress(share)) && !finder.done();
  };
  RETURN_IF_ERROR(AnalyzeOrExplain(
      source, finder,
      {.ordered = true, .api_ranges = false, .user_ranges = false, .step_range = step_range},
      {.on_progress = goes_on}));
  if (spans == nullptr) return finder.Result();
  if (!finder.saw_steps()) {
    return absl::NotFoundError(absl::StrCat("no range is named \"", step_range, "\""));
  }
  ASSIGN_OR_RETURN(Selection selection, finder.Result());
  spans->Seal();
  selection.step_range = step_range;
  selection.step_spans = spans;
  return selection;
}

absl::StatusOr<Selection> SelectRecorded(Source& source, const ReadOptions& read) {
  if (!source.info().step_window) return Selection();
  return SelectSteps(source, kAllSteps, read);
}

absl::Status Analyze(Source& source, const Selection& selection, AnalysisOptions options,
                     EventSink& sink, ReadOptions read) {
  options.step_range = selection.step_range;
  EventRouter router(selection);
  router.Add(sink);
  // Steps may be numbered by counting, so they are read from the start.
  if (!selection.steps) read.begin_ns = selection.begin_ns;
  read.end_ns = selection.end_ns;
  WindowReach reach(selection);
  if (!selection.steps && selection.end_ns != INT64_MAX && options.ordered) {
    read.wants_tasks = [&](int64_t to_ns) { return reach.WantsTasks(to_ns); };
    EventRouter both;
    both.Add(reach);
    both.Add(router);
    return AnalyzeOrExplain(source, both, options, read);
  }
  const bool everything = selection.all_times() && !selection.device && !selection.step_spans;
  return AnalyzeOrExplain(source, everything ? sink : router, options, read);
}

}  // namespace aclprof
