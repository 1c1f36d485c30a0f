// A snapshot as `aclprof top` gets it: a line for each part, with tabs between escaped fields. A
// reader skips the lines and the fields that it does not know.
#pragma once

#include "runtime/features/statistics/snapshot.h"

namespace aclprof {

// Without the quantiles of the stats.
std::string EncodeSnapshot(const LiveSnapshot& snapshot);
LiveSnapshot DecodeSnapshot(const std::string& text);

}  // namespace aclprof
