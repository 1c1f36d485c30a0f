// Call stacks for the ranges and launches that the user chooses. Until some are chosen, libunwind
// is not loaded and no producer does anything for them.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace aclprof {

// Each is a list of NamePatterns, or empty. Fails, once, if libunwind cannot be loaded.
absl::Status ChooseCallStacks(const std::string& ranges, const std::string& launches);

}  // namespace aclprof
