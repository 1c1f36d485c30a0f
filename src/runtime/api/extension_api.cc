// Extension calls about the library as a whole.
#include <string>

#include "acl/acl_prof_ext.h"
#include "base/status_macros.h"
#include "collector/loss_totals.h"
#include "collector/threads/cpython.h"
#include "runtime/engine/errors.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/runtime.h"

using namespace aclprof;

const char* aclprofxGetVersion() {
  // `import aclprof` calls this. If we were preloaded, Python was not yet running when we loaded.
  cpython::Attach();
  return ACLPROF_VERSION;
}

const char* aclprofxGetLastError() {
  const LastError* error = PerThread<LastError>::Get();
  return error != nullptr ? error->text : "out of memory";
}

aclError aclprofxGetDeviceCount(uint32_t* count) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (count == nullptr) return absl::InvalidArgumentError("count is null");
    const absl::StatusOr<Backend*> backend = Runtime::Get().engine().Attach();
    *count = Engine::CpuIsDevice() ? 1 : 0;
    while (backend.ok() && (*backend)->ToDriverId(*count).ok()) ++*count;  // Only the visible ones.
    return absl::IsNotFound(backend.status()) ? absl::OkStatus() : backend.status();
  });
}

aclError aclprofxSetOption(const char* name, const char* value) {
  return AbiCall(__func__, [&]() -> absl::Status {
    if (name == nullptr || value == nullptr)
      return absl::InvalidArgumentError("an argument is null");
    RETURN_IF_ERROR(Runtime::Get().engine().SetOption(name, value));
    return ApplyProcessOptions();
  });
}

const char* aclprofxGetCapturePath() {
  struct Given : std::string {};
  const char* text = "";
  AbiCall(__func__, [&] {
    std::string& path = PerThread<Given>::GetOrThrow();
    path = Runtime::Get().engine().capture_path();
    text = path.c_str();
  });
  return text;
}

size_t aclprofxGetLosses(aclprofxLoss* losses, size_t capacity) {
  AbiCall(__func__, [] {
    Runtime::Get().engine().collector().Drain([] {});
    return absl::OkStatus();
  });
  const LossCounts totals = g_loss_totals.Read();
  for (size_t i = 0; losses != nullptr && i < std::min(capacity, kLossCount); ++i) {
    losses[i] = {kLossCauses[i].key.data(), kLossCauses[i].meaning.data(), totals.counts[i]};
  }
  return kLossCount;
}
