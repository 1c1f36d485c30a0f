#pragma once

#include <queue>
#include <string>
#include <vector>

#include "analysis/events.h"

namespace aclprof {

// Gives a list of ranges as the analysis gives those of stamps: each with its two edges, in order.
class ScopeFeed {
 public:
  ScopeFeed(std::vector<UserRange> ranges, EventSink& sink);

  void GiveUpTo(int64_t ns);
  // As AnalysisOptions::step_range.
  std::vector<Step> StepsNamed(const std::string& patterns) const;

 private:
  // Of two that end together, the inner one began later.
  struct EndsLater {
    bool operator()(const UserRange* a, const UserRange* b) const {
      return a->end_ns != b->end_ns ? a->end_ns > b->end_ns : a < b;
    }
  };

  void EndUpTo(int64_t ns);

  std::vector<UserRange> ranges_;  // In order of start, outer ones first.
  EventSink& sink_;
  size_t next_ = 0;
  std::priority_queue<const UserRange*, std::vector<const UserRange*>, EndsLater> open_;
};

}  // namespace aclprof
