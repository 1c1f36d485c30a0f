#pragma once

namespace aclprof {

// Whether AscendCL is recording this stream's launches into a graph. False if it cannot tell.
bool IsBeingCaptured(void* stream);

}  // namespace aclprof
