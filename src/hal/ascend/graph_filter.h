// Which of CANN's reports outlive a recording. Each `record` has at least a reporter::InfoHead.
#pragma once

#include "ascend/layout/reporter.h"
#include "base/bytes.h"
#include "collector/thread_ring.h"

namespace aclprof {

// Picks the reports that describe a graph, and so must be kept, from all that one thread makes.
// While the thread is `idle`, no report with flag 1 is kept, and this need not see any.
//
// CANN's flag does not tell. Triton and HCCL send flag 0 about eager work, and aclnn sends flag 1
// about a launch that is being captured. Only a task track's flag is true, so the records about a
// launch follow the track that precedes them.
bool DescribesGraph(GraphState& thread, reporter::Call call, bool flag0, Bytes record);

// Adds a report to the process's dictionary, unless it only repeats one that is there.
void KeepReport(GraphState& thread, reporter::Call call, Bytes record) noexcept;

}  // namespace aclprof
