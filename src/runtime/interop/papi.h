#pragma once

#include "runtime/engine/engine.h"

namespace aclprof {

// If the options ask for it, registers a group's metrics as PAPI software-defined events. It must
// precede PAPI_library_init. Nothing is counted until PAPI first starts one of them.
void PublishToPapi(Engine& engine) noexcept;

}  // namespace aclprof
