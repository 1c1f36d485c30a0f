// The calls that start and stop captures, and mark their steps.
#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "acl/acl_prof_unlisted.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "runtime/engine/errors.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

struct aclprofConfig : StartConfig {};

struct aclprofStepInfo {
  uint64_t index;
  bool tagged[2];
};

namespace {

constexpr size_t kMaxSettingBytes = 256;

absl::StatusOr<absl::string_view> TextArgument(const char* text, size_t length, size_t most) {
  if (text == nullptr) return absl::InvalidArgumentError("the text is null");
  if (length > most)
    return absl::InvalidArgumentError(absl::StrCat("the limit is ", most, " bytes"));
  if (strnlen(text, length + 1) != length) {
    return absl::InvalidArgumentError("the length is not that of the text");
  }
  return absl::string_view(text, length);
}

}  // namespace

aclError aclprofInit(const char* profilerResultPath, size_t length) {
  return AbiCall("aclprofInit", [&]() -> absl::Status {
    if (absl::NullSafeStringView(std::getenv("PROFILING_MODE")) == "dynamic") {
      return AclError(ACL_ERROR_FEATURE_UNSUPPORTED, "PROFILING_MODE is dynamic");
    }
    ASSIGN_OR_RETURN(const auto path, TextArgument(profilerResultPath, length, PATH_MAX - 1));
    if (path.empty()) return absl::InvalidArgumentError("the path is empty");
    return Runtime::Get().Init(Std(path));
  });
}

aclError aclprofFinalize() {
  return AbiCall("aclprofFinalize", [] { return Runtime::Get().Finalize(); });
}

aclError aclprofSetConfig(aclprofConfigType configType, const char* config, size_t configLength) {
  return AbiCall("aclprofSetConfig", [&]() -> absl::Status {
    const auto key = Load<int>(&configType);  // From C, it can be any number.
    if (key <= ACL_PROF_ARGS_MIN || key >= ACL_PROF_ARGS_MAX) {
      return absl::InvalidArgumentError(absl::StrCat(key, " is not a key"));
    }
    const size_t most = key == ACL_PROF_PATH ? PATH_MAX - 1 : kMaxSettingBytes;
    ASSIGN_OR_RETURN(const auto value, TextArgument(config, configLength, most));
    return Runtime::Get().SetConfig(key, value);
  });
}

aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums,
                                   aclprofAicoreMetrics aicoreMetrics,
                                   const aclprofAicoreEvents* aicoreEvents,
                                   uint64_t dataTypeConfig) {
  return AbiCreate<aclprofConfig>("aclprofCreateConfig", [&]() -> absl::StatusOr<aclprofConfig> {
    if (aicoreEvents != nullptr) return absl::InvalidArgumentError("aicoreEvents must be null");
    if (deviceNums > kMaxDevices || (deviceNums != 0 && deviceIdList == nullptr)) {
      return absl::InvalidArgumentError("the device list is null, or longer than 64");
    }
    ASSIGN_OR_RETURN(const StartConfig config,
                     Runtime::Get().MakeConfig({deviceIdList, deviceNums},
                                               Load<uint32_t>(&aicoreMetrics), dataTypeConfig));
    return aclprofConfig{config};
  });
}

aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig) {
  if (profilerConfig == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the config is null");
  delete profilerConfig;
  return ACL_SUCCESS;
}

aclError aclprofStart(const aclprofConfig* profilerConfig) {
  return AbiCall("aclprofStart", [&] { return Runtime::Get().Start(profilerConfig); });
}

aclError aclprofStop(const aclprofConfig* profilerConfig) {
  return AbiCall("aclprofStop", [&] { return Runtime::Get().Stop(profilerConfig); });
}

int aclprofWarmup(const aclprofConfig* config) {
  if (config == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the config is null");
  return AbiCall("aclprofWarmup", [&] { return Runtime::Get().Warmup(*config); });
}

int aclprofRegisterDeviceCallback() {
  return AbiCall("aclprofRegisterDeviceCallback", [] {
    Runtime::Get().FollowNewDevices();
    return absl::OkStatus();
  });
}

aclprofStepInfo* aclprofCreateStepInfo() {
  static std::atomic<uint64_t> steps = 0;  // Relaxed: a bare count.
  return new (std::nothrow) aclprofStepInfo{steps.fetch_add(1, std::memory_order_relaxed) + 1};
}

aclError aclprofGetStepTimestamp(aclprofStepInfo* stepInfo, aclprofStepTag tag,
                                 aclrtStream stream) {
  return AbiCall("aclprofGetStepTimestamp", [&]() -> absl::Status {
    const auto edge = Load<uint32_t>(&tag);
    if (stepInfo == nullptr) return absl::InvalidArgumentError("the step is null");
    if (edge > ACL_STEP_END) return absl::InvalidArgumentError("the tag is unknown");
    if (std::exchange(stepInfo->tagged[edge], true)) {
      return absl::InvalidArgumentError("this step has that tag already; use one object per step");
    }
    // Without the engine's lock if possible: this is on the program's hot path.
    const Backend& backend = GetBackend();
    absl::Status status;
    if (backend.kind() == BackendKind::kNone) status = Runtime::Get().engine().Attach().status();
    const StreamMark mark = edge == ACL_STEP_START ? StreamMark::kStepStart : StreamMark::kStepEnd;
    if (status.ok()) status = backend.MarkStream(stepInfo->index, mark, stream);
    return status.ok() ? status : AclError(ACL_ERROR_GE_FAILURE, status.message());
  });
}

void aclprofDestroyStepInfo(aclprofStepInfo* stepinfo) { delete stepinfo; }
