// Our own settings. Each is the environment variable ACLPROF_<name>, and an aclprofxSetOption name.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace aclprof {

struct Options {
  bool op_times_in_us = false;
  uint64_t memory_limit = 64 << 20;
  uint64_t storage_limit = 0;  // 0 is none.
  bool lossless = false;
  bool subscribe_during_capture = false;
  std::string step_range;

  absl::Status Set(absl::string_view name, absl::string_view value);
  // Warns about a variable that is misspelt or has a bad value, and goes on without it.
  static Options FromEnvironment();
};

}  // namespace aclprof
