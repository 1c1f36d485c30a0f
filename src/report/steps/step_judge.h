#pragma once

#include <deque>
#include <map>

#include "analysis/expected/step_model.h"
#include "report/profile.h"
#include "report/steps/step_feed.h"

namespace aclprof::report {

// Adds one capture's steps to a profile. Each is judged once many later ones have been learnt too,
// so that the first steps are judged as well as the last.
class StepJudge final : public EventSink {
 public:
  StepJudge(Profile& profile, uint32_t capture) : profile_(profile), capture_(capture) {}

  // It needs the events too, and before this does.
  EventSink& feed() { return feed_; }

  void OnModelName(uint32_t model, std::string_view name) override { model_names_[model] = name; }
  void OnCollective(const Collective& collective) override;
  void OnUserRange(const UserRange& range) override;
  void OnUnfinishedCollective(const Collective& collective) override;
  void OnFinish(const LossCounts&) override;

 private:
  static constexpr size_t kModelBytes = 16 << 20;
  static constexpr size_t kMaxWaitingSteps = 2048;
  static constexpr size_t kMaxWaitingOperators = 1 << 17;

  void Add(StepWork work);
  void JudgeFirst();
  std::string NameOf(const Step& step) const;
  Footprint FootprintOf(const StepWork& work);
  Suspect SuspectOf(const StepWork& work, const Period& period, const Judgement& judgement);
  void AddOverdue(Period step);

  Profile& profile_;
  uint32_t capture_;
  StepFeed feed_{[this](StepWork work) { Add(std::move(work)); }};
  std::map<uint32_t, StepModel> models_;  // By device.
  std::map<uint32_t, std::string> model_names_;
  std::deque<StepWork> waiting_;
  size_t waiting_operators_ = 0;

  std::vector<Period> open_;
  std::map<uint32_t, Period> latest_;  // Each thread's latest step.
  double longest_usual_ns_ = 0;
  std::map<uint32_t, Collective> unfinished_;  // By device.
};

}  // namespace aclprof::report
