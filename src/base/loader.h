// dlopen, made safe against fork. A child that is forked while another thread searches for a
// library inherits a loader in mid-change, and crashes at its own next dlopen.
#pragma once

namespace aclprof {

void* OpenLibrary(const char* name, int flags);

// For the three moments of a fork.
void LockLoader();
void UnlockLoader();
void ResetLoader();

}  // namespace aclprof
