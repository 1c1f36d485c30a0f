// What CPython can tell, if the process is one. It is reached through its stable ABI, from 3.10 on.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "records/record_sink.h"

namespace aclprof::cpython {

// Looks for the interpreter's functions. Call it once, as the library loads.
void Find();
// Has the interpreter, if it is running, tell us of its collections from its next bytecode on.
void Attach();

// Gives the garbage collections from number `next` on, and advances that.
void TakeCollections(uint64_t& next, absl::FunctionRef<void(const ThreadSpan&)> give);

// Innermost first, or none if the thread is not in Python. It waits for the GIL, and so can take
// for ever.
std::vector<CallStack::Frame> FramesOf(uint32_t thread);

}  // namespace aclprof::cpython
