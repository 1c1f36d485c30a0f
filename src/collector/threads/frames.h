#pragma once

#include <mutex>

#include "base/fork.h"
#include "records/record_sink.h"

namespace aclprof {

// Held while looking at stacks: a child must not inherit the locks of libunwind and the loader.
inline constinit std::mutex g_unwind_mutex;
inline const LockedDuringFork kUnwindDuringFork(g_unwind_mutex, LockedDuringFork::Nesting::kOuter);

// The file and offset of an address of code. It needs that lock.
CallStack::Frame LocateFrame(uintptr_t address);

}  // namespace aclprof
