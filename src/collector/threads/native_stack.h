// The stack of another thread, without a signal and without stopping it.
#pragma once

#include <vector>

#include "records/record_sink.h"

namespace aclprof {

// Innermost first. There are none for a thread that is running, where perf events are forbidden.
//
// Unwinding needs registers that the kernel does not show, so the callers are the return addresses
// on the stack. One that an earlier call left behind is dropped if the others prove it stale.
std::vector<CallStack::Frame> NativeFramesOf(uint32_t thread);

}  // namespace aclprof
