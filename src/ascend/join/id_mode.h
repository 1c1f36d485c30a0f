#pragma once

#include <optional>

#include "ascend/layout/decode.h"

namespace aclprof {

// How the devices code stream and task ids.
struct IdModeNotice {
  wire::IdMode get() const { return known.value_or(wire::IdMode::kClassic); }

  std::optional<wire::IdMode> known;  // Unset while the runtime may still be about to say.
};

}  // namespace aclprof
