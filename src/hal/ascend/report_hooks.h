#pragma once

#include <atomic>
#include <cstdint>

#include "hal/ascend/cann.h"

namespace aclprof {

// The hooks that put CANN's reports into the calling thread's ring, or into the dictionary.
const ReportHooks& GetReportHooks();

// If set, called after each eager launch with the id of its operator's name. Relaxed: it is code.
inline constinit std::atomic<void (*)(uint64_t name)> g_launch_observer = nullptr;

}  // namespace aclprof
