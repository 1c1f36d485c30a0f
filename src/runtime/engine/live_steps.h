#pragma once

#include "analysis/expected/step_meter.h"
#include "analysis/expected/step_model.h"
#include "runtime/engine/listener.h"

namespace aclprof {

// A listener that measures the work of each step, and judges its time. Live, tasks come in no order
// and know no step, so both are held for a moment and then matched by time.
class LiveSteps : public Listener {
 public:
  using Listener::Listener;

  // Gives all that it still holds.
  void Finish() { OnPass(INT64_MAX, {}); }

 protected:
  // Once for each device of each step. Nothing stands out before it has warmed up.
  virtual void OnJudged(const StepWork& work, const Judgement& judgement) = 0;
  bool is_warm() const { return judged_ >= kWarmUpSteps; }

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnRequest(const RequestEvent& event) override { meter_.OnRequest(event); }
  void OnThreadSpan(const ThreadSpan& span) override { meter_.OnThreadSpan(span); }
  void OnStep(const Step& step) override;
  void OnPass(int64_t read_ns, const LossCounts& losses) override;
  void OnRestart() noexcept override;

 private:
  static constexpr size_t kModelBytes = 3 << 20;
  static constexpr uint64_t kWarmUpSteps = 10;

  struct Held {
    int64_t launch_ns;  // In a graph, its start.
    uint32_t thread;    // In a graph, 0.
    StepMeter::Item item;
  };

  void Hold(const Launch& launch, const StepMeter::Item& item);
  void MeasureFirst();
  void Measure(Step step);
  void Judge(const StepWork& work);

  StepMeter meter_;
  StepModel model_{kModelBytes};
  SortedQueue<Held, &Held::launch_ns> items_;
  SortedQueue<Step, &Step::start_ns> steps_;
  int64_t complete_from_ns_ = INT64_MIN;  // Earlier steps can lack some of their work.
  int64_t latest_launch_ns_ = INT64_MIN;  // Of the work that has ended.
  uint64_t judged_ = 0;
};

}  // namespace aclprof
