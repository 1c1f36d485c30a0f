// Steps and requests are stamps whose payload type says what they declare.
#include <cstring>

#include "acl/acl_prof_ext.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/engine/stamp_session.h"

namespace aclprof {
namespace {

constexpr size_t kMaxIdBytes = 256;

aclError MarkRequest(Declaration what, const char* id, uint64_t payload,
                     const char* attributes = nullptr) {
  if (StampSession::IsOffAndReported()) return kStampFailure;
  size_t size = id != nullptr ? strnlen(id, kMaxIdBytes + 1) : 0;
  if (size > kMaxIdBytes || (size == 0 && what != Declaration::kStepServes)) {
    return Fail(ACL_ERROR_INVALID_PARAM, "a request's id has 1 to 256 bytes");
  }
  char message[rings::kMaxMessageBytes];
  std::copy_n(id, size, message);
  if (attributes != nullptr) {
    const size_t kept = strnlen(attributes, sizeof(message) - kMaxIdBytes - 1);
    message[size++] = '\0';
    std::copy_n(attributes, kept, message + size);
    size += kept;
  }
  return MarkLabel(Declaring(what, {message, size}, payload));
}

}  // namespace
}  // namespace aclprof

using namespace aclprof;

aclError aclprofxStepBegin(const char* name) {
  if (StampSession::IsOffAndReported()) return kStampFailure;
  if (name == nullptr) name = "step";
  return PushLabel(
      Declaring(Declaration::kStep, {name, strnlen(name, rings::kMaxMessageBytes)}, 0));
}

aclError aclprofxStepEnd() { return PopLabel(); }

aclError aclprofxStepServes(const char* requestId, uint32_t tokens) {
  return MarkRequest(Declaration::kStepServes, requestId, tokens);
}

aclError aclprofxRequestBegin(const char* requestId, const char* attributes, uint64_t waitedNs) {
  return MarkRequest(Declaration::kRequestBegin, requestId, waitedNs, attributes);
}

aclError aclprofxRequestTokens(const char* requestId, uint32_t count) {
  return MarkRequest(Declaration::kRequestTokens, requestId, count);
}

aclError aclprofxRequestEnd(const char* requestId) {
  return MarkRequest(Declaration::kRequestEnd, requestId, 0);
}
