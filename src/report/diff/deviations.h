// How far each part of a run is from what a model of the earlier run expects of it.
#pragma once

#include <map>
#include <span>
#include <string>

#include "analysis/expected/step_model.h"
#include "report/profile.h"

namespace aclprof::report {

struct Deviations {
  struct Series {
    void Add(double own_ns, double deviation) {
      ns += own_ns;
      ++count;
      batches.Add(deviation);
    }

    double ns = 0;  // As measured, in all.
    uint64_t count = 0;
    BatchMeans batches;
  };
  // One operator with one set of shapes, or with all that seldom repeat in one kind of step.
  struct Shape : Series {  // Of time over expected time.
    std::string name;
    std::string shapes;
    bool repeats = false;
    size_t kind = SIZE_MAX;  // If it is of one.
    Likes ratios;
    double steps_ns = 0;  // Of the steps that run it.
    uint64_t last_step = 0;
  };
  struct Calls {  // Of one operator, in one kind of step.
    std::string name;
    double ns = 0;
    uint64_t steps = 0;
    uint32_t least = UINT32_MAX;  // In a step.
    uint32_t most = 0;
  };
  struct Kind {
    Histogram ratios;  // Of time to expected time, in millionths.
    Series series;     // Of the same, as a share.
    BatchMeans times;
  };

  uint64_t steps = 0;
  double ns = 0;
  double operators_ns = 0;
  double unlike_ns = 0;  // Of those operators for which the model has nothing comparable.
  std::map<std::pair<uint64_t, uint64_t>, Shape> shapes;  // By the hashes of name and shapes.
  std::map<std::pair<size_t, uint64_t>, Calls> calls;     // By kind, and the hash of the name.
  Series computing;                                       // Of time over expected time.
  Series exposed;  // These three are of time less expected time.
  Series idle;
  Series gap;                    // Between steps, while work waited.
  std::map<size_t, Kind> kinds;  // As the earlier run has them.
};

// Each takes a pass. Without `by_steps`, every call of an operator is taken as a step.
absl::Status LearnRun(std::span<const Source> sources, const Profile& profile, bool by_steps,
                      StepModel& model);
absl::StatusOr<Deviations> MeasureRun(std::span<const Source> sources, const Profile& profile,
                                      bool by_steps, const StepModel& model,
                                      const StepKinds& kinds);

}  // namespace aclprof::report
