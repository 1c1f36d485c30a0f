// What happens to the library from outside: devices open, the process forks or exits.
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

void ShutDownAtExit();

}  // namespace aclprof
