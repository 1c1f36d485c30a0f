#pragma once

#include <map>

#include "absl/functional/function_ref.h"
#include "analysis/expected/step_model.h"
#include "runtime/features/statistics/snapshot.h"
#include "runtime/features/statistics/thread_states.h"

namespace aclprof {

// The histograms of steps by kind, and the outliers by cause.
class StepTimes {
 public:
  using OperatorNamer = absl::FunctionRef<std::string(const OperatorWork&)>;

  explicit StepTimes(ThreadStates& states) : states_(states) {}

  void Add(const StepWork& work, const Judgement& judgement, OperatorNamer name_of);
  void AppendTo(LiveSnapshot& snapshot) const;

 private:
  static constexpr size_t kMaxKinds = 16;
  static constexpr size_t kKeptOutliers = 8;

  struct Tally {
    double count = 0;
    double excess_ns = 0;
  };
  struct Device {
    std::map<std::string, MetricValue> kinds;
    std::map<std::string_view, Tally> causes;
    ThreadStates::Times usual{};  // In its latest step that did not stand out.
  };

  static Device MakeDevice();
  static std::string_view CauseOf(const Judgement& judgement, const ThreadStates::Times& times,
                                  const ThreadStates::Times& usual);

  ThreadStates& states_;
  std::map<uint32_t, Device> devices_;
  std::vector<LiveOutlier> outliers_;
};

}  // namespace aclprof
