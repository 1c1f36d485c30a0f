#pragma once

#include "analysis/context.h"
#include "ascend/join/host/timeline.h"

namespace aclprof {

// HCCL reports the ranges of a graph's collectives only at STOP, long after the graph has run, and
// its launches only with the ACL ranges. This makes up those that the timeline lacks, from the
// records that come at once:
//
//   reported   track  task record   track  task record   node info
//   made up    |----- range ----|   |----- range ----|
//              |--------------------- launch --------------------|
void InferHcclRanges(const Context& context, Timeline& timeline);

}  // namespace aclprof
