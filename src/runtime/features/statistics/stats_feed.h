#pragma once

#include "runtime/engine/live_steps.h"
#include "runtime/features/statistics/device_times.h"
#include "runtime/features/statistics/name_table.h"
#include "runtime/features/statistics/request_times.h"
#include "runtime/features/statistics/step_times.h"

namespace aclprof {

// The listener that keeps the statistics since it was added. Every call needs the collector's lock.
class StatsFeed : public LiveSteps {
 public:
  static constexpr size_t kMaxOperatorNames = 4096;
  static constexpr size_t kMaxRangeNames = 1024;
  static constexpr size_t kHeaviestOperators = 20;

  explicit StatsFeed(const std::string& step_range)
      : LiveSteps({.steps = true,
                   .step_range = NamePatterns(step_range),
                   .ranges = true,
                   .counts_losses = true}) {}

  // The stats are by kind, then by name, with each kind's overflow last.
  LiveSnapshot Read() const;

 private:
  void OnPass(int64_t read_ns, const LossCounts& losses) override;
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnUserRange(const UserRange& range) override;
  void OnRequest(const RequestEvent& event) override;
  void OnThreadSpan(const ThreadSpan& span) override;
  void OnStep(const Step& step) override;
  void OnJudged(const StepWork& work, const Judgement& judgement) override;

  NameTable operators_{LiveStat::Kind::kOperator, kMaxOperatorNames};
  NameTable ranges_{LiveStat::Kind::kRange, kMaxRangeNames};
  NameTable steps_{LiveStat::Kind::kStep, 1};
  Step::Source step_source_ = Step::Source::kUserRange;
  int64_t aged_ns_ = 0;

  ThreadStates states_;
  DeviceTimes device_times_{states_};
  StepTimes step_times_{states_};
  RequestTimes request_times_;
};

}  // namespace aclprof
