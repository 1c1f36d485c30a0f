// dlopen, made safe against fork. A child that is forked while another thread searches for a
// library inherits a loader in mid-change, and crashes at its own next dlopen.
#pragma once

namespace aclprof {

void* OpenLibrary(const char* name, int flags);

// For before and after a fork.
void LockLoader();
void UnlockLoader();

}  // namespace aclprof
