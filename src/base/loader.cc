#include "base/loader.h"

#include <dlfcn.h>

#include <memory>
#include <mutex>

namespace aclprof {
namespace {

// Recursive, because a library's constructor can call us, or fork.
std::recursive_mutex g_loader_mutex;

}  // namespace

void* OpenLibrary(const char* name, int flags) {
  const std::lock_guard lock(g_loader_mutex);
  return dlopen(name, flags);
}

void LockLoader() { g_loader_mutex.lock(); }

void UnlockLoader() { g_loader_mutex.unlock(); }

// A child's thread has a new id, and so cannot unlock what it locked in the parent.
void ResetLoader() { std::construct_at(&g_loader_mutex); }

}  // namespace aclprof
