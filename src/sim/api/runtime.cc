#include "sim/host/runtime.h"

#include "sim/api/vendor.h"

namespace {

using aclprof::sim::Runtime;

constexpr int kInvalidParameter = 107000;
constexpr int kInvalidDeviceId = 107001;
constexpr int kNoContext = 107002;

}  // namespace

int rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t tag, void* stream) {
  const absl::StatusOr<Runtime*> runtime = Runtime::Get();
  const absl::Status status =
      runtime.ok() ? (*runtime)->Mark(index, model, tag, stream) : runtime.status();
  return status.ok() ? 0 : absl::IsFailedPrecondition(status) ? kNoContext : kInvalidParameter;
}

int rtGetVisibleDeviceIdByLogicDeviceId(int32_t user, int32_t* logical) {
  const absl::StatusOr<Runtime*> runtime = Runtime::Get();
  if (!runtime.ok() || logical == nullptr) return kInvalidParameter;
  const std::vector<uint32_t>& visible = (*runtime)->settings().visible;
  if (static_cast<size_t>(user) >= visible.size()) return kInvalidDeviceId;
  *logical = static_cast<int32_t>(visible[user]);
  return 0;
}
