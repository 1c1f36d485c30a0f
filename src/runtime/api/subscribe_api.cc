// The calls that begin and end subscriptions.
#include <unistd.h>

#include "acl/acl_prof_ext.h"
#include "acl/acl_prof_unlisted.h"
#include "base/status_macros.h"
#include "runtime/engine/errors.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

struct aclprofSubscribeConfig : SubscribeConfig {};

namespace {

absl::StatusOr<Topic> Resolve(Topic topic) {
  // From here on lie the ids of dynamic .om models, whose parts report under other ids.
  constexpr uint32_t kFirstDynamicModel = 0x80000000;
  if (topic.kind == Topic::Kind::kModel && topic.id >= kFirstDynamicModel) {
    return AclError(ACL_ERROR_INVALID_MODEL_ID,
                    "this is the id of a dynamic .om model; subscribe to its device instead");
  }
  if (topic.kind != Topic::Kind::kDevice) return topic;
  // Callers name a device by their own id.
  ASSIGN_OR_RETURN(topic.id, Runtime::Get().engine().ToDriverId(topic.id));
  return topic;
}

aclError Subscribe(const char* function, Topic topic, const aclprofSubscribeConfig* config) {
  return AbiCall(function, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(topic, Resolve(topic));
    return Runtime::Get().Subscribe(topic, config);
  });
}

aclError Unsubscribe(const char* function, Topic topic) {
  return AbiCall(function, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(topic, Resolve(topic));
    return Runtime::Get().Unsubscribe(topic);
  });
}

Topic ThisThreadOn(uint32_t device) {
  return {Topic::Kind::kDevice, device, static_cast<uint32_t>(gettid())};
}

}  // namespace

aclprofSubscribeConfig* aclprofCreateSubscribeConfig(int8_t timeInfoSwitch,
                                                     aclprofAicoreMetrics aicoreMetrics, void* fd) {
  return AbiCreate<aclprofSubscribeConfig>(
      __func__, [&]() -> absl::StatusOr<aclprofSubscribeConfig> {
        if (fd == nullptr) return absl::InvalidArgumentError("fd must point to an int");
        if (timeInfoSwitch != 0 && timeInfoSwitch != 1) {
          return absl::InvalidArgumentError("timeInfoSwitch must be 0 or 1");
        }
        return aclprofSubscribeConfig{
            {timeInfoSwitch == 1, Load<uint32_t>(&aicoreMetrics), static_cast<int*>(fd)}};
      });
}

aclError aclprofDestroySubscribeConfig(const aclprofSubscribeConfig* profSubscribeConfig) {
  if (profSubscribeConfig == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "the config is null");
  delete profSubscribeConfig;
  return ACL_SUCCESS;
}

aclError aclprofModelSubscribe(uint32_t modelId,
                               const aclprofSubscribeConfig* profSubscribeConfig) {
  return Subscribe(__func__, {Topic::Kind::kModel, modelId}, profSubscribeConfig);
}

aclError aclprofModelUnSubscribe(uint32_t modelId) {
  return Unsubscribe(__func__, {Topic::Kind::kModel, modelId});
}

aclError aclprofxDeviceSubscribe(uint32_t deviceId, const aclprofSubscribeConfig* config) {
  return Subscribe(__func__, {Topic::Kind::kDevice, deviceId}, config);
}

aclError aclprofxDeviceUnSubscribe(uint32_t deviceId) {
  return Unsubscribe(__func__, {Topic::Kind::kDevice, deviceId});
}

int32_t aclgrphProfGraphSubscribe(uint32_t graphId, const aclprofSubscribeConfig* config) {
  return Subscribe(__func__, {Topic::Kind::kGraph, graphId}, config);
}

int32_t aclgrphProfGraphUnSubscribe(uint32_t graphId) {
  return Unsubscribe(__func__, {Topic::Kind::kGraph, graphId});
}

int32_t ProfOpSubscribe(uint32_t deviceId, const void* config) {
  return Subscribe(__func__, ThisThreadOn(deviceId),
                   static_cast<const aclprofSubscribeConfig*>(config));
}

int32_t ProfOpUnSubscribe(uint32_t deviceId) {
  return Unsubscribe(__func__, ThisThreadOn(deviceId));
}
