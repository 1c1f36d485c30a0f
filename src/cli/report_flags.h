// What `report` and `diff` have in common.
#pragma once

#include <string>
#include <vector>

#include "cli/inputs.h"
#include "report/source.h"

namespace aclprof {

struct ReportFlags {
  bool json = false;
  int64_t top = -1;  // Not given.
  WindowFlags window;

  void AddTo(std::vector<Flag>& flags);
  // Rows in a table: unless --top says, a few for people and all for scripts.
  size_t rows() const;
  absl::StatusOr<std::vector<report::Source>> Open(const std::vector<std::string>& paths) const;
};

}  // namespace aclprof
