#pragma once

#include "hal/ascend/cann.h"

namespace aclprof {

// The hooks that put CANN's reports into the calling thread's ring, or into the dictionary.
const ReportHooks& GetReportHooks();

}  // namespace aclprof
