// The C boundary of the acl* functions.
#pragma once

#include <exception>

#include "acl/acl_sim.h"
#include "base/status_macros.h"
#include "sim/host/runtime.h"

namespace aclprof::sim {

// Keeps the message for aclGetRecentErrMsg(), and returns the code.
aclError Fail(const char* function, const absl::Status& status);

// Runs `body(runtime)`, and stops exceptions.
template <typename Body>
aclError AclCall(const char* function, Body body) {
  try {
    const absl::StatusOr<Runtime*> runtime = Runtime::Get();
    const absl::Status status = runtime.ok() ? body(**runtime) : runtime.status();
    return status.ok() ? ACL_SUCCESS : Fail(function, status);
  } catch (const std::exception& error) {
    return Fail(function, absl::ResourceExhaustedError(error.what()));
  }
}

// The same, inside an ACL range.
template <typename Body>
aclError AclCall(const RangeType& type, Body body) {
  return AclCall(type.name, [&](Runtime& runtime) -> absl::Status {
    const ScopedRange range(runtime.reporter(), type);
    return body(runtime);
  });
}

template <typename... Pointee>
absl::Status NotNull(const Pointee*... pointers) {
  if (((pointers != nullptr) && ...)) return absl::OkStatus();
  return absl::InvalidArgumentError("an argument is null");
}

template <typename Object>
aclError Destroy(const char* function, const Object* object) {
  if (object == nullptr) return Fail(function, NotNull(object));
  delete object;
  return ACL_SUCCESS;
}

}  // namespace aclprof::sim
