#include "sim/host/runtime.h"

#include "sim/api/vendor.h"

namespace {

using aclprof::sim::Runtime;

constexpr int kInvalidParameter = 107000;
constexpr int kInvalidDeviceId = 107001;
constexpr int kNoContext = 107002;

// Runs `body(runtime)`, and gives its status as the runtime's code.
template <typename Body>
int RtCall(Body body) {
  const absl::StatusOr<Runtime*> runtime = Runtime::Get();
  const absl::Status status = runtime.ok() ? body(**runtime) : runtime.status();
  return status.ok() ? 0 : absl::IsFailedPrecondition(status) ? kNoContext : kInvalidParameter;
}

absl::Status GiveContext(const absl::StatusOr<void*>& found, void** context) {
  if (context == nullptr) return absl::InvalidArgumentError("the context is null");
  if (found.ok()) *context = *found;
  return found.status();
}

}  // namespace

int rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t tag, void* stream) {
  return RtCall([&](Runtime& runtime) { return runtime.Mark(index, model, tag, stream); });
}

int rtCtxGetCurrent(void** context) {
  return RtCall([&](Runtime& runtime) { return GiveContext(runtime.CurrentContext(), context); });
}

int rtCtxSetCurrent(void* context) {
  return RtCall([&](Runtime& runtime) { return runtime.SetContext(context); });
}

int rtGetPriCtxByDeviceId(int32_t user, void** context) {
  return RtCall(
      [&](Runtime& runtime) { return GiveContext(runtime.DefaultContext(user), context); });
}

int rtGetVisibleDeviceIdByLogicDeviceId(int32_t user, int32_t* logical) {
  const absl::StatusOr<Runtime*> runtime = Runtime::Get();
  if (!runtime.ok() || logical == nullptr) return kInvalidParameter;
  const std::vector<uint32_t>& visible = (*runtime)->settings().visible;
  if (static_cast<size_t>(user) >= visible.size()) return kInvalidDeviceId;
  *logical = static_cast<int32_t>(visible[user]);
  return 0;
}
