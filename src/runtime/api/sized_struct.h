// Our C structs begin with their size, so a caller built against an older or newer header works.
#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/engine/errors.h"

namespace aclprof {

// Writes as much of `value` as the caller's struct has room for, and leaves its `size` alone.
template <typename T>
aclError WriteSized(T value, T* out) {
  value.size = out->size;
  if (value.size <= sizeof(size_t)) {
    return Fail(ACL_ERROR_INVALID_PARAM, "set the struct's size field to its sizeof");
  }
  std::memcpy(out, &value, std::min(value.size, sizeof(T)));
  return ACL_SUCCESS;
}

}  // namespace aclprof
