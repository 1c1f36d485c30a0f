#include "runtime/engine/errors.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/warn.h"
#include "runtime/engine/stamp_session.h"

namespace aclprof {
namespace {

constexpr char kCodePayload[] = "aclError";

aclError CodeOf(const absl::Status& status) {
  aclError code = 0;
  const auto payload = status.GetPayload(kCodePayload);
  if (payload && absl::SimpleAtoi(std::string(*payload), &code)) return code;
  return absl::IsInvalidArgument(status) ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_PROFILING_FAILURE;
}

}  // namespace

absl::Status AclError(aclError code, absl::string_view message) {
  absl::Status status = absl::FailedPreconditionError(message);
  status.SetPayload(kCodePayload, absl::Cord(absl::StrCat(code)));
  return status;
}

aclError Report(const char* function, const absl::Status& status) noexcept {
  if (status.ok()) return ACL_SUCCESS;
  if (status == OutOfMemory()) return Fail(ACL_ERROR_BAD_ALLOC, "out of memory");
  StampSession::SetOffReported(false);
  try {
    const aclError code = CodeOf(status);
    std::string text = absl::StrCat(function, ": ", status.message());
    // A misuse has its code. These are failures of the machine, which a code alone cannot explain.
    if (code == ACL_ERROR_PROFILING_FAILURE || code == ACL_ERROR_INVALID_FILE ||
        code == ACL_ERROR_PROF_ALREADY_RUN) {
      Warn(text);
    }
    if (LastError* error = PerThread<LastError>::Get()) {
      error->storage = std::move(text);
      error->text = error->storage.c_str();
    }
    return code;
  } catch (const std::bad_alloc&) {
    return Fail(ACL_ERROR_BAD_ALLOC, "out of memory");
  }
}

aclError Fail(aclError code, const char* literal) noexcept {
  StampSession::SetOffReported(false);
  if (LastError* error = PerThread<LastError>::Get()) error->text = literal;
  return code;
}

}  // namespace aclprof
