#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace aclprof {

// Runs a program, found as a shell would, with these variables added to our environment. Meanwhile
// it gets the signals that are sent to us. Gives its exit status, or 128 plus the signal that ended
// it.
absl::StatusOr<int> RunChild(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& variables = {});

}  // namespace aclprof
