#include "runtime/features/flight/slow_watch.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {

SlowWatch::SlowWatch(const Options& options, std::function<void(SlowEvent)> on_slow)
    : Listener({.step_range = options.step_range, .ranges = !options.flight_ranges.empty()}),
      threshold_ns_(options.flight_threshold_ns),
      ranges_(options.flight_ranges),
      on_slow_(std::move(on_slow)) {}

// Unnumbered, because a reader counts the steps of a window from the window's start.
void SlowWatch::OnStep(const Step& step) {
  if (ranges_.empty() && step.end_ns - step.start_ns > threshold_ns_) {
    on_slow_({"a step", step.start_ns, step.end_ns});
  }
}

void SlowWatch::OnUserRange(const UserRange& range) {
  if (!range.open && range.end_ns - range.start_ns > threshold_ns_ &&
      ranges_.Match(range.label.message)) {
    on_slow_({absl::StrCat("the range \"", Absl(range.label.message), "\""), range.start_ns,
              range.end_ns});
  }
}

}  // namespace aclprof
