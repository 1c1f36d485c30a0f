#pragma once

#include "analysis/expected/step_meter.h"
#include "analysis/expected/step_model.h"
#include "runtime/features/flight/slow_watch.h"

namespace aclprof {

// Reports each step that is far too slow for its work, and each that is long overdue. Live, tasks
// come in no order and know no step, so both are held for a moment and then matched by time.
class OutlierWatch : public Listener {
 public:
  OutlierWatch(const Options& options, OnSlow on_slow)
      : Listener(NeedsOfWatch(options)), on_slow_(std::move(on_slow)) {}

  // Judges the steps that it still holds.
  void Finish() { OnPass(INT64_MAX, {}); }

 private:
  static constexpr size_t kModelBytes = 3 << 20;

  struct Held {
    int64_t launch_ns;  // In a graph, its start.
    uint32_t thread;    // In a graph, 0.
    StepMeter::Item item;
  };

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnRequest(const RequestEvent& event) override { meter_.OnRequest(event); }
  void OnThreadSpan(const ThreadSpan& span) override { meter_.OnThreadSpan(span); }
  void OnStep(const Step& step) override;
  void OnOpenStep(const Step& step) override;
  void OnPass(int64_t now_ns, const LossCounts& losses) override;
  void OnRestart() noexcept override;

  void Hold(const Launch& launch, const StepMeter::Item& item);
  void Measure(Step step);
  void Judge(const StepWork& work);

  const OnSlow on_slow_;
  StepMeter meter_;
  StepModel model_{kModelBytes};
  SortedQueue<Held, &Held::launch_ns> items_;
  SortedQueue<Step, &Step::start_ns> steps_;
  int64_t complete_from_ns_ = INT64_MIN;  // Earlier steps can lack some of their work.
  int64_t latest_launch_ns_ = INT64_MIN;  // Of the work that has ended.
  uint64_t judged_ = 0;
  int64_t longest_ns_ = 0;                // Of the steps that did not stand out.
  int64_t overdue_start_ns_ = INT64_MIN;  // Of the latest step that was saved as overdue.
};

}  // namespace aclprof
