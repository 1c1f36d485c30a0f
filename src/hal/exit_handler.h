// Makes exit() close what is being recorded, while the vendor's libraries are still whole. Handlers
// run last in, first out, so ours is registered late, and again after those that it must precede.
#pragma once

namespace aclprof {

// Call it when the library loads.
void SetExitAction(void (*action)());

// Call it when recording starts. The action then runs once at exit.
void ArmExitHandler();
bool IsExitHandlerArmed();

// Puts the action ahead of every handler and static destructor that exists by now.
void RenewExitHandler();

}  // namespace aclprof
