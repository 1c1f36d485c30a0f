#pragma once

#include <memory>

#include "input/find.h"
#include "input/source.h"

namespace aclprof {

// Opens the richest form of the run that can be read. A note says why a richer one was passed over.
absl::StatusOr<std::unique_ptr<Source>> OpenRun(const FoundRun& run);

}  // namespace aclprof
