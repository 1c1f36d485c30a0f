#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace aclprof {

// Gets the name of each check and what it found.
using CheckListener = absl::FunctionRef<void(const char* check, bool passed, const std::string&)>;

// Records a mark into a temporary capture, and reads it back. With `acl`, it also opens that
// device, and records copies and a mark on a stream. Both libraries are handles from dlopen.
absl::Status RunSelfTest(void* profiler, void* acl, uint32_t device, CheckListener listener);

}  // namespace aclprof
