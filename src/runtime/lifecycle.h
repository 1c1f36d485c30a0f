// What happens to the library from outside: it is loaded, devices open, the process forks or exits.
#pragma once

namespace aclprof {

void OnDevicesChanged() noexcept;
// Before a thread's first stamp since stamps came on.
void OnFirstStamp() noexcept;

// Makes exit() close what is being recorded. Call it when recording starts: handlers run last in,
// first out, so ours then runs while CANN is still whole.
void ArmExitHandler();

}  // namespace aclprof
