#pragma once

#include <cstdint>

#include "ascend/layout/reporter.h"
#include "base/bytes.h"

namespace aclprof {

// Picks the reports that describe a graph, and so must be kept, from all that one thread makes.
//
// CANN's flag does not tell. Triton and HCCL send flag 0 about eager work, and aclnn sends flag 1
// about a launch that is being captured. Only a task track's flag is true, so the records about a
// launch follow the track that precedes them.
class GraphFilter {
 public:
  // While this holds, no report with flag 1 is kept, and Keeps need not see any.
  bool idle() const { return idle_; }

  // `record` has at least a reporter::InfoHead.
  bool Keeps(reporter::Call call, bool flag0, Bytes record);

 private:
  bool Judge(reporter::Call call, bool flag0, Bytes record);
  bool JudgeLaunchRecord(reporter::Call call, bool flag0, Bytes record);

  uint64_t graph_track_time_ = 0;  // Of the last track, while its launch may still be reported.
  bool in_model_load_ = false;     // Between the two events that enclose a model's description.
  bool idle_ = true;               // Neither of those is set.
};

}  // namespace aclprof
