#pragma once

#include <string_view>

namespace aclprof {

// Writes one line to stderr. For real problems only: the library is otherwise silent.
void Warn(std::string_view message) noexcept;

}  // namespace aclprof
