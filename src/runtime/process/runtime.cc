#include "runtime/process/runtime.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "acl/acl_prof.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/warn.h"
#include "runtime/engine/errors.h"

namespace aclprof {
namespace {

constexpr uint64_t kDefaultMask = 0x4000000000000807;

absl::Status OtherMaskError() {
  return AclError(ACL_ERROR_INVALID_PROFILING_CONFIG, "a capture with other flags is running");
}

}  // namespace

absl::Status Runtime::CheckNotCommanded() const {
  if (extensions_.commands_capture()) {
    return AclError(ACL_ERROR_PROF_ALREADY_RUN,
                    "profiling is on already, since ACLPROF_OUTPUT is set");
  }
  const absl::Status status = GetBackend().CheckNoOtherProfiler();
  return status.ok() ? status : AclError(ACL_ERROR_PROF_ALREADY_RUN, status.message());
}

absl::Status Runtime::CheckMayCapture() {
  // What we have started ourselves must stay stoppable.
  if (capture_ == nullptr) RETURN_IF_ERROR(CheckNotCommanded());
  if (subscriptions_.empty() || engine_.options().subscribe_during_capture) return absl::OkStatus();
  return AclError(ACL_ERROR_PROF_API_CONFLICT,
                  "a subscription is live; end it, or set the option SUBSCRIBE_DURING_CAPTURE");
}

absl::Status Runtime::CheckMaySubscribe() {
  const bool opted_in = engine_.options().subscribe_during_capture;
  if (opted_in && extensions_.commands_capture()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotCommanded());
  if (!initialised_ || opted_in) return absl::OkStatus();
  return AclError(ACL_ERROR_PROF_API_CONFLICT,
                  "call aclprofFinalize first, or set the option SUBSCRIBE_DURING_CAPTURE");
}

absl::Status Runtime::SetPath(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) {
    return AclError(ACL_ERROR_INVALID_FILE,
                    absl::StrCat("cannot resolve \"", path.native(), "\": ", error.message()));
  }
  path_ = std::move(absolute);
  return absl::OkStatus();
}

absl::Status Runtime::Init(const std::filesystem::path& path) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckMayCapture());
  if (initialised_) return AclError(ACL_ERROR_REPEAT_INITIALIZE, "it has been called already");
  RETURN_IF_ERROR(SetPath(path));
  initialised_ = true;
  return absl::OkStatus();
}

absl::Status Runtime::Finalize() {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckMayCapture());
  if (!initialised_) return absl::OkStatus();
  absl::Status status = StopLocked();
  initialised_ = follow_new_devices_ = false;
  settings_ = {};
  stamps_.reset();
  engine_.PauseStamps(false);
  return status;
}

absl::Status Runtime::SetConfig(int key, absl::string_view value) {
  const std::lock_guard lock(mutex_);
  if (key != ACL_PROF_PATH) return settings_.Set(key, value);
  if (value.empty()) return AclError(ACL_ERROR_INVALID_PROFILING_CONFIG, "the path is empty");
  return SetPath(Std(value));
}

absl::StatusOr<StartConfig> Runtime::MakeConfig(std::span<const uint32_t> user_ids,
                                                uint32_t metrics, uint64_t flags) {
  StartConfig config{.mask = EffectiveMask(flags), .metrics = metrics};
  if (user_ids.empty()) {
    if ((flags & ACL_PROF_MSPROFTX) != 0) return config;
    return absl::InvalidArgumentError("without a device, the flags must have ACL_PROF_MSPROFTX");
  }
  for (const uint32_t user_id : user_ids) {
    ASSIGN_OR_RETURN(const uint32_t id, engine_.ToDriverId(user_id));
    if ((config.devices & DeviceBit(id)) != 0) {
      return absl::InvalidArgumentError(absl::StrCat("device ", user_id, " is listed twice"));
    }
    config.devices |= DeviceBit(id);
  }
  return config;
}

DeviceRequest Runtime::RequestFor(const StartConfig& config) const {
  DeviceRequest request{config.devices, ServedMask(config.mask)};
  request.samples = settings_.samples;
  if (follow_new_devices_ && GetBackend().kind() != BackendKind::kNone) {
    request.devices |= ~GetBackend().open_devices();
  }
  if ((config.mask & ACL_PROF_AICORE_METRICS) != 0 && config.metrics != ACL_AICORE_NONE) {
    request.metrics = {.value = config.metrics};
  }
  return request;
}

absl::Status Runtime::Start(const StartConfig* config) {
  const std::lock_guard lock(mutex_);
  StartConfig defaults{.mask = kDefaultMask, .metrics = ACL_AICORE_PIPE_UTILIZATION};
  if (config == nullptr) {
    defaults.devices = engine_.Attach().ok() ? GetBackend().open_devices() : 0;
    if (defaults.devices == 0) return absl::InvalidArgumentError("no config, and no open device");
    config = &defaults;
  }
  RETURN_IF_ERROR(CheckMask(config->mask));
  RETURN_IF_ERROR(CheckMayCapture());
  if (capture_ != nullptr) {
    return config->mask == capture_->spec().mask ? capture_->AddDevices(config->devices)
                                                 : OtherMaskError();
  }

  const DeviceRequest request = RequestFor(*config);
  if (warmup_) RETURN_IF_ERROR(warmup_.Change(request));
  RETURN_IF_ERROR(SetPath(path_));
  ASSIGN_OR_RETURN(capture_, Capture::Start(engine_, engine_.options(),
                                            {.parent = path_,
                                             .mask = config->mask,
                                             .request = request,
                                             .storage_limit = settings_.storage_limit,
                                             .host = settings_.host,
                                             .notes = UnservedNotes(config->mask, settings_)}));
  warmup_ = {};
  initialised_ = true;
  if ((config->mask & ACL_PROF_MSPROFTX) != 0 && !stamps_) stamps_.emplace();
  return absl::OkStatus();
}

absl::Status Runtime::Stop(const StartConfig* config) {
  const std::lock_guard lock(mutex_);
  const absl::Status allowed = CheckMayCapture();
  if (!initialised_ && allowed.ok()) return absl::OkStatus();
  if (config != nullptr) RETURN_IF_ERROR(CheckMask(config->mask));
  RETURN_IF_ERROR(allowed);
  if (capture_ != nullptr && config != nullptr && config->mask != capture_->spec().mask) {
    return OtherMaskError();
  }
  return StopLocked();
}

absl::Status Runtime::StopLocked() {
  if (std::exchange(closed_by_exit_, false)) {
    Warn("exit had already closed the capture, so it lacks what later exit handlers did");
  }
  warmup_ = {};
  const std::unique_ptr<Capture> capture = std::move(capture_);
  return capture != nullptr ? capture->Stop() : absl::OkStatus();
}

absl::Status Runtime::Warmup(const StartConfig& config) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckMask(config.mask));
  RETURN_IF_ERROR(CheckMayCapture());
  if (!initialised_) return AclError(ACL_ERROR_PROF_NOT_RUN, "call aclprofInit first");
  if (capture_ != nullptr || warmup_) {
    return AclError(ACL_ERROR_PROF_API_CONFLICT, "collection has started already");
  }
  ASSIGN_OR_RETURN(warmup_, engine_.Add({.consumer = &discard_}, RequestFor(config)));
  return absl::OkStatus();
}

void Runtime::FollowNewDevices() {
  const std::lock_guard lock(mutex_);
  follow_new_devices_ = true;
  if (capture_ != nullptr) capture_->AddDevices(RequestFor({}).devices).IgnoreError();
}

absl::Status Runtime::CheckLoaded(const Topic& topic) {
  if (topic.kind != Topic::Kind::kModel) return absl::OkStatus();
  const absl::StatusOr<Backend*> backend = engine_.Attach();
  if (!backend.ok()) return AclError(ACL_ERROR_INVALID_MODEL_ID, backend.status().message());
  if ((*backend)->HasModel(topic.id)) return absl::OkStatus();
  return AclError(ACL_ERROR_INVALID_MODEL_ID, absl::StrCat("model ", topic.id, " is not loaded"));
}

absl::Status Runtime::Subscribe(const Topic& topic, const SubscribeConfig* config) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckLoaded(topic));
  if (config == nullptr) return absl::InvalidArgumentError("the config is null");
  RETURN_IF_ERROR(CheckMaySubscribe());
  return subscriptions_.Add(topic, *config);
}

absl::Status Runtime::Unsubscribe(const Topic& topic) {
  std::unique_lock lock(mutex_);
  // A live subscription can always end, even after its model was unloaded.
  if (!subscriptions_.Has(topic)) {
    RETURN_IF_ERROR(CheckLoaded(topic));
    RETURN_IF_ERROR(CheckMaySubscribe());
    return AclError(ACL_ERROR_INVALID_MODEL_ID, "it is not subscribed");
  }
  const Subscriptions::PendingClose pending = subscriptions_.Remove(topic);
  lock.unlock();
  return pending.Complete();
}

void Runtime::Shutdown() {
  extensions_.Shutdown();
  const std::lock_guard lock(mutex_);
  const bool capturing = capture_ != nullptr;
  if (const absl::Status status = StopLocked(); !status.ok()) Warn(Std(status.message()));
  closed_by_exit_ = capturing;
}

}  // namespace aclprof
