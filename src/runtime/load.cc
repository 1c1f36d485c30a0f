// What the library does as it loads.
#include "base/fork.h"
#include "base/guarded.h"
#include "base/native_thread.h"
#include "base/warn.h"
#include "collector/process_dictionary.h"
#include "collector/stamp_clock.h"
#include "collector/threads/cpython.h"
#include "hal/exit_handler.h"
#include "runtime/engine/errors.h"
#include "runtime/interop/papi.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/runtime.h"

namespace aclprof {
namespace {

// As early as possible: CANN hashes each string once, and 8.5 takes hooks only before aclInit.
[[gnu::constructor]] void OnLoad() {
  AbiCall("load", []() -> absl::Status {
    CheckStderr();
    OutOfMemory().IgnoreError();
    PlaceThreads(std::nullopt);
    ChooseStampClock();
    cpython::Find();
    cpython::Attach();  // Later, its main thread may never run Python again.
    // Made now, since a fork in the middle of that would leave the child unable to use them.
    ProcessDictionary::Get();
    OpCatalog::Get();
    Runtime& runtime = Runtime::Get();
    InstallForkHandlers();
    SetExitAction(ShutDownAtExit);
    runtime.engine().Attach().IgnoreError();  // Whoever needs a device gets this error again.
    PublishToPapi(runtime.engine());
    absl::Status status = ApplyProcessOptions();
    // A device is open already. Not on this thread, which holds the loader's lock.
    if (GetBackend().open_devices() != 0 && runtime.extensions().has_pending()) {
      status.Update(Thread().Start("aclprof-start", OnDevicesChanged));
    }
    return status;
  });
}

}  // namespace
}  // namespace aclprof
