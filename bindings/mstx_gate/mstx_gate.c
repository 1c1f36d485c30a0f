/* Preloaded, this makes torch_npu pass its annotations on to mstx, which it does only if it
 * believes that mspti wants them. Its older releases go by this file's real name, and the newer
 * ones ask the function below. Neither then loads libmspti.so. The change came with torch_npu 26.1.
 * In a program that has loaded mspti itself, the function gives mspti's own answers. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

typedef bool (*Question)(int kind);

static int IsMspti(struct dl_phdr_info* library, size_t size, void* path) {
  (void)size;
  const char* name = strrchr(library->dlpi_name, '/');
  if (name == NULL || strcmp(name, "/libmspti.so") != 0) return 0;
  *(const char**)path = library->dlpi_name;
  return 1;
}

/* The search holds the loader's lock, and a child forked meanwhile would hang in its first dlopen.
 */
static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;
static void BeginSearch(void) { pthread_mutex_lock(&searching); }
static void EndSearch(void) { pthread_mutex_unlock(&searching); }
__attribute__((constructor)) static void GuardForks(void) {
  pthread_atfork(BeginSearch, EndSearch, EndSearch);
}

/* Null if mspti is not loaded, or if that was so earlier in this second. */
static const char* FindMspti(void) {
  static time_t searched; /* Relaxed: a stale value costs one search more. */
  const char* path = NULL;
  const time_t now = time(NULL);
  if (__atomic_exchange_n(&searched, now, __ATOMIC_RELAXED) == now) return NULL;
  BeginSearch();
  dl_iterate_phdr(IsMspti, (void*)&path);
  EndSearch();
  return path;
}

/* Null unless the program has loaded mspti. A failing dlopen would search the disk at each call. */
static Question RealQuestion(void) {
  static Question cached; /* Relaxed: every thread stores the same address. */
  Question found = __atomic_load_n(&cached, __ATOMIC_RELAXED);
  const char* path = found == NULL ? FindMspti() : NULL;
  if (path == NULL) return found;
  void* mspti = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (mspti != NULL) found = (Question)dlsym(mspti, "msptiActivityIsEnabled");
  __atomic_store_n(&cached, found, __ATOMIC_RELAXED);
  return found;
}

/* A program that does use mspti gets mspti's own answers. */
__attribute__((visibility("default"))) bool msptiActivityIsEnabled(int kind) {
  enum { kMarkerKind = 1 };
  const Question real = RealQuestion();
  return real != NULL ? real(kind) : kind == kMarkerKind;
}
