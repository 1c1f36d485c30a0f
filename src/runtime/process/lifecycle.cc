#include "runtime/process/lifecycle.h"

#include <pthread.h>

#include "base/loader.h"
#include "base/thread.h"
#include "collector/loss_totals.h"
#include "collector/process_dictionary.h"
#include "collector/stamp_clock.h"
#include "collector/thread_ring.h"
#include "hal/exit_handler.h"
#include "runtime/api/op_getters.h"
#include "runtime/api/stamp.h"
#include "runtime/engine/errors.h"
#include "runtime/features/call_stacks/call_stacks.h"
#include "runtime/features/subscriptions/op_catalog.h"
#include "runtime/interop/injection.h"
#include "runtime/interop/papi.h"
#include "runtime/process/runtime.h"

namespace aclprof {
namespace {

// If closing takes longer, the process exits anyway, and a reader recovers the capture's rings.
constexpr int64_t kExitPatienceNs = 1500 * kMillisecond;

// Null in a forked child until its first call. The release in MakeRuntime pairs with any acquire.
std::atomic<Runtime*> g_runtime = nullptr;
// Set when the library loads and in a forked child, both of which are single-threaded for us.
Birth g_birth;

[[gnu::noinline]] Runtime& MakeRuntime() {
  auto made = std::make_unique<Runtime>(g_birth);
  Runtime* first = nullptr;
  if (!g_runtime.compare_exchange_strong(first, made.get(), std::memory_order_acq_rel))
    return *first;
  Runtime& runtime = *made.release();
  if (g_birth.parent != nullptr) ApplyProcessOptions().IgnoreError();
  return runtime;
}

void ShutDownAtExit() {
  GetBackend().BeginExit();
  AbiCall("exit", [] {
    Thread("aclprof-exit", [] { Runtime::Get().Shutdown(); }).Join(kExitPatienceNs);
    return absl::OkStatus();
  });
  GetBackend().EndExit();
}

// What a child keeps must not be in mid-change.
void BeforeFork() {
  LockLoader();
  UnwindMutex().lock();
  ProcessDictionary::Get().mutex().lock();
  OpCatalog::Get().mutex().lock();
}

void AfterFork() {
  OpCatalog::Get().mutex().unlock();
  ProcessDictionary::Get().mutex().unlock();
  UnwindMutex().unlock();
  UnlockLoader();
}

// The child has none of our threads and none of the rings, and any of our locks can be held. So it
// leaves all of that where it lies, and starts out switched off. This must not allocate: the host's
// allocator can be locked until its own handler has run, and most children only exec.
void AfterForkInChild() {
  AfterFork();
  for (PoolGate* gate :
       {&g_gates.stamps, &g_gates.fast_stamps, &g_gates.reports, &g_gates.channels}) {
    *gate = nullptr;
  }
  StampSession::ForgetAll();
  PagePool::ForgetAll();
  ThisThreadRing::ForgetAll();
  PerThread<SpareStamps>::ForgetAll();
  PerThread<LastError>::ForgetAll();
  g_loss_totals.Clear();
  DisarmExitHandler();
  ControlServer::CloseInherited();
  if (const Runtime* parent = g_runtime.exchange(nullptr)) g_birth.parent = parent;
  g_birth.time_ns = HostNs();
  g_birth.has_parents_devices = GetBackend().open_devices() != 0;
}

// As early as possible: CANN hashes each string once, and 8.5 takes hooks only before aclInit.
[[gnu::constructor]] void OnLoad() {
  AbiCall("load", [] {
    ChooseStampClock();
    ThisThreadRing::Key();
    PerThread<SpareStamps>::Key();
    PerThread<LastError>::Key();
    ProcessDictionary::Get();
    OpCatalog::Get();
    g_birth.time_ns = HostNs();
    Runtime& runtime = Runtime::Get();
    SetExitAction(ShutDownAtExit);
    pthread_atfork(BeforeFork, AfterFork, AfterForkInChild);
    // Whoever needs a device gets this error again.
    runtime.engine().Attach().IgnoreError();
    PublishToPapi(runtime.engine());
    // Loaded late. Not on this thread, which holds the loader's lock.
    if (GetBackend().open_devices() != 0 && runtime.extensions().is_armed()) {
      Thread("aclprof-start", OnDevicesChanged);
    }
    return ApplyProcessOptions();
  });
}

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
  SetOpTimesInMicroseconds(options.op_times_in_us);
  SetDomainFilter(options);
  return ChooseCallStacks(options.stack_ranges, options.stack_launches);
}

void OnDevicesChanged() noexcept {
  AbiCall("following a device", [] {
    Runtime::Get().extensions().Awaken();
    Runtime::Get().engine().FollowDevices();
    return absl::OkStatus();
  });
}

void OnFirstStamp() noexcept {
  AbiCall("starting to record", [] {
    Runtime::Get().extensions().Awaken();
    return absl::OkStatus();
  });
}

}  // namespace aclprof
