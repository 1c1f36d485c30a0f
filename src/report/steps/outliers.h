// The steps that were slow for their work, each with its causes and its other ranks.
#pragma once

#include <deque>
#include <vector>

#include "report/steps/causes.h"

namespace aclprof::report {

struct SlowStep : Suspect {
  std::vector<Cause> causes;
  std::optional<uint32_t> rank;
};

// Of the devices that were slow together, it is the one that the others waited for.
struct Outlier : SlowStep {
  std::vector<SlowStep> peers;
  std::optional<uint32_t> late_rank;
};

struct Outliers {
  std::vector<Outlier> steps;  // Largest excess first.
  // Long gaps between steps, in which nothing shows that work was waiting.
  uint64_t pauses = 0;
  double longest_pause_ns = 0;
};

class OutlierSearch {
 public:
  // Adds what it needs to `plan`. That must be inspected, and still be there, before Finish.
  OutlierSearch(Profile& profile, std::deque<Inspection>& plan);

  Outliers Finish();

 private:
  struct Case {
    Suspect suspect;
    const Inspection* inspection;
    std::vector<const Inspection*> likes;
  };

  std::vector<SlowStep> Explain();

  Profile& profile_;
  std::vector<Case> cases_;
};

}  // namespace aclprof::report
