#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace aclprof {

// The file in which the dynamic loader finds `symbol` for `program`, in the present environment. It
// asks ldd, and does not run the program. NotFound if nothing in the program refers to the symbol.
absl::StatusOr<std::string> FindProvider(const std::string& program, const std::string& symbol);

}  // namespace aclprof
