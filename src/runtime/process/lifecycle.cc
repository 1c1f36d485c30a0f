#include "runtime/process/lifecycle.h"

#include "base/fork.h"
#include "base/native_thread.h"
#include "base/status_macros.h"
#include "base/thread.h"
#include "collector/memory_budget.h"
#include "runtime/engine/errors.h"
#include "runtime/features/call_stacks/call_stacks.h"
#include "runtime/process/domains.h"
#include "runtime/process/runtime.h"

namespace aclprof {
namespace {

// If closing takes longer, the process exits anyway, and a reader recovers the capture's rings.
constexpr int64_t kExitTimeoutNs = 1500 * kMillisecond;

// Null in a forked child until its first call. The release in MakeRuntime pairs with any acquire.
std::atomic<Runtime*> g_runtime = nullptr;
// Set when the library loads and in a forked child, both of which are single-threaded for us.
ProcessOrigin g_origin;

[[gnu::noinline]] Runtime& MakeRuntime() {
  if (g_origin.time_ns == 0) g_origin.time_ns = HostNs();  // The library is loading.
  auto made = std::make_unique<Runtime>(g_origin);
  Runtime* first = nullptr;
  if (!g_runtime.compare_exchange_strong(first, made.get(), std::memory_order_acq_rel))
    return *first;
  Runtime& runtime = *made.release();
  if (g_origin.parent != nullptr) ApplyProcessOptions().IgnoreError();
  return runtime;
}

// The parent's runtime can have any of its locks held, so the child makes another when first used.
const ResetInChild kNewRuntimeInChild([] {
  if (const Runtime* parent = g_runtime.exchange(nullptr)) g_origin.parent = parent;
  g_origin.time_ns = HostNs();
  g_origin.has_parents_devices = GetBackend().open_devices() != 0;
});

}  // namespace

Runtime& Runtime::Get() {
  Runtime* runtime = g_runtime.load(std::memory_order_acquire);
  return runtime != nullptr ? *runtime : MakeRuntime();
}

uint32_t CurrentSessionSlowly() noexcept {
  if (g_runtime.load(std::memory_order_acquire) == nullptr) {
    AbiCall("reading the environment", [] {
      MakeRuntime();
      return absl::OkStatus();
    });
  }
  return StampSession::Current();
}

absl::Status ApplyProcessOptions() {
  const Options options = Runtime::Get().engine().options();
  g_op_times_in_us.store(options.op_times_in_us, std::memory_order_relaxed);
  SetMemoryLimit(options.MemoryLimit(), options.flight_size);
  PlaceThreads(options.cpus);
  SetDomainFilter(options);
  return ChooseCallStacks(options.stack_ranges, options.stack_launches);
}

void OnDevicesChanged() noexcept {
  AbiCall("following a device", [] {
    Runtime::Get().extensions().StartPending();
    Runtime::Get().engine().FollowDevices();
    return absl::OkStatus();
  });
}

void OnFirstStamp() noexcept {
  AbiCall("starting to record", [] {
    Runtime::Get().extensions().StartPending();
    return absl::OkStatus();
  });
}

void ShutDownAtExit() {
  GetBackend().BeginExit();
  AbiCall("exit", []() -> absl::Status {
    Thread thread;
    RETURN_IF_ERROR(thread.Start("aclprof-exit", [] { Runtime::Get().Shutdown(); }));
    thread.Join(kExitTimeoutNs);
    return absl::OkStatus();
  });
  GetBackend().EndExit();
}

}  // namespace aclprof
