#pragma once

#include "runtime/engine/live_steps.h"
#include "runtime/features/flight/slow_watch.h"

namespace aclprof {

// Reports each step that is far too slow for its work, and each that is long overdue.
class OutlierWatch : public LiveSteps {
 public:
  OutlierWatch(const Options& options, OnSlow on_slow)
      : LiveSteps(NeedsOfWatch(options)), on_slow_(std::move(on_slow)) {}

 private:
  void OnOpenStep(const Step& step, int64_t read_ns) override;
  void OnJudged(const StepWork& work, const Judgement& judgement) override;

  const OnSlow on_slow_;
  int64_t longest_ns_ = 0;                // Of the steps that did not stand out.
  int64_t overdue_start_ns_ = INT64_MIN;  // Of the latest step that was saved as overdue.
};

}  // namespace aclprof
