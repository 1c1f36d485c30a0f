/* Preloaded, this gives aclprof's functions to a program that asks one of CANN's libraries for them
 * by name, as torch_npu does. Such a lookup searches only that library and what it depends on, so
 * no link order or plain preloading reaches it. CANN's libraries stay loaded, and as they are.
 *
 * It cannot reach lookups by dlvsym, or from a library opened with RTLD_DEEPBIND or dlmopen, or
 * set-user-id programs. The Msprof* calls and the rest of aclgrphProf* stay CANN's. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

typedef void* (*Lookup)(void* handle, const char* name);

/* Found on first use, which can come before any constructor. */
static Lookup RealLookup(void) {
  static Lookup cached; /* Relaxed: every thread stores the same address. */
  Lookup found = __atomic_load_n(&cached, __ATOMIC_RELAXED);
  if (found != NULL) return found;
#ifdef __aarch64__
  found = (Lookup)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
#else
  found = (Lookup)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
#endif
  __atomic_store_n(&cached, found, __ATOMIC_RELAXED);
  return found;
}

static int StartsWith(const char* name, const char* prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Null unless the library is a profiler or brings one, and aclprof has the function. */
__attribute__((noinline)) static void* Ours(void* library, const char* name) {
  if (library == RTLD_DEFAULT || library == RTLD_NEXT) return NULL;
  if (!StartsWith(name, "aclprof") && !StartsWith(name, "aclgrphProfGraph")) return NULL;
  if (RealLookup()(library, "aclprofInit") == NULL) return NULL;
  void* aclprof = dlopen("libaclprof.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return aclprof != NULL ? RealLookup()(aclprof, name) : NULL;
}

/* The loader resolves RTLD_NEXT and RTLD_DEFAULT from its return address, so the last call must be
 * a jump. CMakeLists.txt makes sure of it in every kind of build. */
void* dlsym(void* library, const char* name) {
  void* ours = Ours(library, name);
  return ours != NULL ? ours : RealLookup()(library, name);
}
