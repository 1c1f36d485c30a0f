// What happens to the library from outside: it is loaded, devices open, the process forks or exits.
#pragma once

#include "absl/status/status.h"
#include "runtime/engine/stamp_session.h"

namespace aclprof {

// Puts into effect the options that no start reads.
absl::Status ApplyProcessOptions();

uint32_t CurrentSessionSlowly() noexcept;
// StampSession::Current(), once a forked child has read its environment, which can turn stamps on.
inline uint32_t CurrentSession() {
  const uint32_t session = StampSession::Current();
  return session != 0 ? session : CurrentSessionSlowly();
}

void OnDevicesChanged() noexcept;
// Before a thread's first stamp since stamps came on.
void OnFirstStamp() noexcept;

// Makes exit() close what is being recorded. Call it when recording starts: handlers run last in,
// first out, so ours then runs while CANN is still whole.
void ArmExitHandler();
// Producers build their statics at their first INIT, and those would be destroyed before an older
// handler runs. So it is registered again after the first START, and for each producer that comes
// later, which shows itself by naming a new family of types.
void OnProducersStarted();
void OnTypeNamed(uint16_t level, uint32_t type);

}  // namespace aclprof
