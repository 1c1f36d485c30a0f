// The C boundary: statuses become the vendor's codes here, and no exception gets past.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "acl/acl_prof_base.h"
#include "base/guarded.h"
#include "base/per_thread.h"

namespace aclprof {

inline constexpr aclError kStampFailure = -1;

// An error that maps to `code`. Of the others, InvalidArgument maps to ACL_ERROR_INVALID_PARAM and
// the rest to ACL_ERROR_PROFILING_FAILURE.
absl::Status AclError(aclError code, absl::string_view message);

struct LastError {
  const char* text = "";
  std::string storage;
};

// Both keep the text for aclprofxGetLastError, and return the code.
aclError Report(const char* function, const absl::Status& status) noexcept;
[[gnu::cold, gnu::noinline]] aclError Fail(aclError code, const char* literal) noexcept;

template <typename Body>
aclError AbiCall(const char* function, Body body) noexcept {
  return Report(function, Guarded(body));
}

// For a function that makes an object, and gives null on failure.
template <typename T, typename Body>
T* AbiCreate(const char* function, Body body) noexcept {
  T* made = nullptr;
  AbiCall(function, [&]() -> absl::Status {
    absl::StatusOr<T> value = body();
    if (!value.ok()) return value.status();
    made = std::make_unique<T>(*std::move(value)).release();
    return absl::OkStatus();
  });
  return made;
}

}  // namespace aclprof
