#include "base/loader.h"

#include <dlfcn.h>

#include <mutex>

namespace aclprof {
namespace {

// A library's constructor can call us, or fork, so a thread can lock this again. A recursive_mutex
// will not do: it knows its owner by an id that changes in a forked child.
std::mutex g_loader_mutex;
thread_local int t_loader_depth = 0;

}  // namespace

void* OpenLibrary(const char* name, int flags) {
  LockLoader();
  void* library = dlopen(name, flags);
  UnlockLoader();
  return library;
}

void LockLoader() {
  if (t_loader_depth++ == 0) g_loader_mutex.lock();
}

void UnlockLoader() {
  if (--t_loader_depth == 0) g_loader_mutex.unlock();
}

}  // namespace aclprof
