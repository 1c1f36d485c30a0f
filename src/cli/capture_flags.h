#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "runtime/options/options.h"

namespace aclprof {

// Options::Set, with an error that names the flag.
absl::Status SetFromFlag(Options& options, const char* flag, std::string_view option,
                         const std::string& value);

// The flags that describe a capture, most of them msprof's, as the library's options.
class CaptureFlags {
 public:
  using Settings = std::vector<std::pair<std::string, std::string>>;  // {"DURATION", "10s"}

  void AddTo(std::vector<Flag>& flags);
  // Checked by the library's own rules. Names on stderr what msprof takes but we cannot serve.
  absl::StatusOr<Settings> Read() const;

 private:
  std::string ProfFlagList() const;

  std::map<std::string, std::string> values_;  // By flag; empty unless given.
};

}  // namespace aclprof
