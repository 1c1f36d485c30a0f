#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace aclprof {

// Shell patterns with commas between them: "request,layer?/attn*".
class NamePatterns {
 public:
  explicit NamePatterns(const std::string& list)
      : patterns_(absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    for (std::string& pattern : patterns_) absl::StripAsciiWhitespace(&pattern);
  }

  bool empty() const { return patterns_.empty(); }

  bool Match(std::string_view name) const {
    const std::string terminated(name);
    return std::any_of(patterns_.begin(), patterns_.end(), [&](const std::string& pattern) {
      return pattern == terminated || fnmatch(pattern.c_str(), terminated.c_str(), 0) == 0;
    });
  }

 private:
  std::vector<std::string> patterns_;
};

}  // namespace aclprof
