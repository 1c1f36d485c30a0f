#pragma once

#include "runtime/features/statistics/snapshot.h"

namespace aclprof {

// What a process did between two snapshots. Each table gets at most `rows`.
std::string TopView(const LiveSnapshot& before, const LiveSnapshot& after, size_t rows);

}  // namespace aclprof
