#include "runtime/features/flight/slow_watch.h"

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace aclprof {

std::string SpellTime(int64_t ns) {
  return absl::FormatDuration(absl::Microseconds(ns / kMicrosecond));
}

Listener::Needs NeedsOfWatch(const Options& options) {
  const bool chosen = !options.flight_ranges.empty();
  return {.steps = true,
          .step_range = NamePatterns(chosen ? options.flight_ranges : options.step_range),
          .only_ranges = chosen,
          .open_steps = options.flight_auto};
}

// Unnumbered, because a reader counts the steps of a window from the window's start.
void SlowWatch::OnStep(const Step& step) {
  if (step.end_ns - step.start_ns <= threshold_ns_) return;
  on_slow_({absl::StrCat(needs().only_ranges ? "the range \"" + step.name + "\"" : "a step",
                         " took ", SpellTime(step.end_ns - step.start_ns)),
            step.start_ns});
}

}  // namespace aclprof
