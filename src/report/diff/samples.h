// Cuts a run into samples that can be taken as independent.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "report/profile.h"

namespace aclprof::report {

struct Samples {
  struct Series {
    double ns = 0;
    std::vector<double> values;  // Estimates of `ns`.
    uint64_t calls = 0;  // If they are batches of calls. Series with equally many are paired.
  };

  double total_ns = 0;
  std::map<Cost, Series> costs;
  size_t batches = 0;  // If they are batches of steps: how many each series has.
  Series p50;
  Series p99;
};

// Whether each device has enough steps for SamplePerStep.
bool HasEnoughSteps(const Profile& profile);

// Time per step, in batches of consecutive steps. It takes a second pass. Without `causes`, all
// idle time is one cost.
absl::StatusOr<Samples> SamplePerStep(std::span<const Source> sources, Profile& profile,
                                      bool causes);

// Time in all, times `scale`, in batches of each operator's consecutive calls.
Samples SampleCalls(const Profile& profile, double scale, bool causes);

// How many times more work `after` did: the median ratio of the calls of what both ran.
double WorkRatio(const Profile& before, const Profile& after);

}  // namespace aclprof::report
