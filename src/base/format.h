#pragma once

#include <string>

#include "absl/strings/str_format.h"

namespace aclprof {

// absl::StrFormat for code that runs in a host. That one appends from a destructor, and so ends the
// process when memory runs out.
template <typename... Arguments>
std::string Format(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
  std::string text(absl::SNPrintF(nullptr, 0, format, arguments...), '\0');
  absl::SNPrintF(text.data(), text.size() + 1, format, arguments...);
  return text;
}

}  // namespace aclprof
