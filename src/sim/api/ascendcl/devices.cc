// Start-up, errors, devices, contexts and streams.
#include "absl/strings/str_cat.h"
#include "sim/api/ascendcl/call.h"

using namespace aclprof::sim;

namespace {

// Trivially destructible, so that it can be used while a thread or the process ends.
constinit thread_local char recent_error[1024] = "";

}  // namespace

aclError aclprof::sim::Fail(const char* function, const absl::Status& status) {
  const std::string message = absl::StrCat(function, ": ", status.message());
  recent_error[message.copy(recent_error, sizeof recent_error - 1)] = '\0';
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
      return ACL_ERROR_INVALID_PARAM;
    case absl::StatusCode::kFailedPrecondition:
      return ACL_ERROR_UNINITIALIZE;
    case absl::StatusCode::kAlreadyExists:
      return ACL_ERROR_REPEAT_INITIALIZE;
    case absl::StatusCode::kDataLoss:
      return ACL_ERROR_INVALID_FILE;
    case absl::StatusCode::kNotFound:
      return ACL_ERROR_INVALID_MODEL_ID;
    case absl::StatusCode::kResourceExhausted:
      return ACL_ERROR_BAD_ALLOC;
    default:
      return ACL_ERROR_RT_FAILURE;
  }
}

const char* aclGetRecentErrMsg() { return recent_error[0] == '\0' ? nullptr : recent_error; }

aclError aclInit(const char* /*configPath*/) {
  return AclCall(__func__, [](Runtime& runtime) { return runtime.Initialise(); });
}

aclError aclFinalize() {
  return AclCall(__func__, [](Runtime& runtime) { return runtime.Finalise(); });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return AclCall(__func__, [&](Runtime&) {
    RETURN_IF_ERROR(NotNull(runMode));
    *runMode = ACL_HOST;
    return absl::OkStatus();
  });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(count));
    *count = runtime.settings().visible.size();
    return absl::OkStatus();
  });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.SetDevice(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(deviceId));
    ASSIGN_OR_RETURN(const HostDevice* device, runtime.CurrentDevice());
    *deviceId = static_cast<int32_t>(device->user_id());
    return absl::OkStatus();
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.ResetDevice(deviceId, false); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.ResetDevice(deviceId, true); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(context));
    ASSIGN_OR_RETURN(*context, runtime.CreateContext(deviceId));
    return absl::OkStatus();
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.DestroyContext(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.SetContext(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(context));
    ASSIGN_OR_RETURN(*context, runtime.CurrentContext());
    return absl::OkStatus();
  });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(stream));
    ASSIGN_OR_RETURN(*stream, runtime.CreateStream());
    return absl::OkStatus();
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.DestroyStream(stream); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return AclCall(range_type::kSyncStream, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const auto found, runtime.FindStream(stream));
    return found->Synchronize();
  });
}

aclError aclrtSynchronizeDevice() {
  return AclCall(range_type::kSyncDevice,
                 [](Runtime& runtime) { return runtime.SynchronizeDevice(); });
}

aclError aclrtProfTrace(void* data, int32_t length, aclrtStream stream) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(data));
    if (length != 18) return absl::InvalidArgumentError("the length must be 18");
    const auto* bytes = static_cast<const uint8_t*>(data);
    return runtime.Mark(aclprof::Load<uint64_t>(bytes), aclprof::Load<uint64_t>(bytes + 8),
                        aclprof::Load<uint16_t>(bytes + 16), stream);
  });
}
