// Turns exceptions into statuses, for steps that must be followed by others even without memory.
#pragma once

#include <exception>
#include <type_traits>

#include "absl/status/status.h"

namespace aclprof {

// Copying it allocates nothing. The library makes the first call as it loads.
inline const absl::Status& OutOfMemory() {
  static const auto* const status = new absl::Status(absl::ResourceExhaustedError("out of memory"));
  return *status;
}

// `body` returns a status or nothing.
template <typename Body>
absl::Status Guarded(Body&& body) noexcept {
  try {
    try {
      if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
        body();
        return absl::OkStatus();
      } else {
        return body();
      }
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      return absl::InternalError(error.what());
    }
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  }
}

}  // namespace aclprof
