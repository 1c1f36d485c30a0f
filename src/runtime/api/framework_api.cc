// A framework's modules and operators are pushed ranges whose payload type says what they are.
#include <cstring>

#include "acl/acl_prof_ext.h"
#include "records/packed_tensors.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

int aclprofxStampsAreOn() { return CurrentSession() != 0 ? 1 : 0; }

aclError aclprofxModulePush(const char* name) {
  if (StampSession::IsOffAndReported()) return kStampFailure;
  if (name == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the name is null");
  return PushLabel(
      Declaring(Declaration::kModule, {name, strnlen(name, rings::kMaxMessageBytes)}, 0));
}

aclError aclprofxOperatorPush(const char* name, const aclprofxTensor* inputs, size_t inputCount,
                              int onCpu) {
  constexpr size_t kMaxNameBytes = 255;
  constexpr size_t kMaxInputs = 20;
  if (StampSession::IsOffAndReported()) return kStampFailure;
  if (name == nullptr || (inputs == nullptr && inputCount != 0)) {
    return Fail(ACL_ERROR_INVALID_PARAM, "the name or the inputs are null");
  }
  char message[kMaxNameBytes + 1 + kMaxInputs * kMaxPackedTensorBytes];
  static_assert(sizeof(message) <= rings::kMaxMessageBytes);
  char* end = std::copy_n(name, strnlen(name, kMaxNameBytes), message);
  *end++ = '\0';
  for (const aclprofxTensor& input : std::span(inputs, std::min(inputCount, kMaxInputs))) {
    end = PackTensor(end, input.dataType, input.shape);
  }
  const bool is_task = onCpu != 0 && Engine::CpuIsDevice();
  return PushLabel(Declaring(Declaration::kOperator, {message, end}, is_task ? 1 : 0));
}

aclError aclprofxUseCpuAsDevice() {
  return AbiCall(__func__, [] { return Runtime::Get().engine().UseCpuAsDevice(); });
}
