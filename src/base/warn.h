#pragma once

#include <initializer_list>
#include <string_view>

namespace aclprof {

// Writes one line to stderr. For real problems only: the library is otherwise silent. Several parts
// are joined without allocating.
void Warn(std::initializer_list<std::string_view> parts) noexcept;
inline void Warn(std::string_view message) noexcept { Warn({message}); }

// Call it when the library loads. If stderr is closed then, whatever takes its number is no stderr.
void CheckStderr();

}  // namespace aclprof
