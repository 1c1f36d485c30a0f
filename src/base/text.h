// Debian's Abseil has a string_view of its own, which does not convert to or from the standard one.
#pragma once

#include <string_view>

#include "absl/strings/string_view.h"

namespace aclprof {

inline absl::string_view Absl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view Std(absl::string_view text) { return {text.data(), text.size()}; }

}  // namespace aclprof
