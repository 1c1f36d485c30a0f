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
  NamePatterns() = default;
  explicit NamePatterns(const std::string& list)
      : list_(list),
        patterns_(absl::StrSplit(list, ',', absl::SkipWhitespace())),
        has_wildcards_(list.find_first_of("*?[\\") != std::string::npos) {
    for (std::string& pattern : patterns_) absl::StripAsciiWhitespace(&pattern);
  }

  bool empty() const { return list_.empty(); }

  // A name also matches itself, whatever characters it has.
  bool Match(std::string_view name) const {
    if (empty()) return false;
    if (name == list_ || std::ranges::count(patterns_, name) != 0) return true;
    if (!has_wildcards_) return false;
    const std::string terminated(name);
    return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), terminated.c_str(), 0) == 0;
    });
  }

 private:
  std::string list_;
  std::vector<std::string> patterns_;
  bool has_wildcards_ = false;
};

}  // namespace aclprof
