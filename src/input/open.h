#pragma once

#include <memory>

#include "input/find.h"
#include "input/source.h"

namespace aclprof {

struct OpenedRun {
  FoundRun run;
  absl::StatusOr<std::unique_ptr<Source>> source;
};

// Opens the richest form of each run that can be read; a note says why a richer one was passed
// over. What turns out to be a poorer copy of another is left out.
std::vector<OpenedRun> OpenRuns(const std::vector<FoundRun>& runs);

}  // namespace aclprof
