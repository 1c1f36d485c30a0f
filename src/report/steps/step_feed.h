#pragma once

#include <functional>
#include <vector>

#include "analysis/expected/step_meter.h"

namespace aclprof::report {

// Turns the events of one capture's ordered analysis into the work of each step.
class StepFeed final : public EventSink {
 public:
  explicit StepFeed(std::function<void(StepWork)> on_work) : on_work_(std::move(on_work)) {}

  // By OperatorWork::id. It lasts as long as the analysis.
  const Operator& OperatorOf(uint32_t id) const { return *operators_[id]; }

  void OnTask(const Task& task) override {
    if (!StepMeter::Takes(task)) return;
    if (task.op->id >= operators_.size()) operators_.resize(task.op->id + 1);
    operators_[task.op->id] = task.op;
    meter_.Add(task.step.id, meter_.ItemOf(task));
  }
  void OnCollective(const Collective& collective) override {
    meter_.Add(collective.step.id, StepMeter::ItemOf(collective));
  }
  void OnRequest(const RequestEvent& event) override { meter_.OnRequest(event); }
  void OnThreadSpan(const ThreadSpan& span) override { meter_.OnThreadSpan(span); }
  void OnStep(const Step& step) override { on_work_(meter_.Finish(step)); }

 private:
  std::function<void(StepWork)> on_work_;
  StepMeter meter_;
  std::vector<const Operator*> operators_;
};

}  // namespace aclprof::report
