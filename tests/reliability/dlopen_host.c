/* Usage: dlopen_host LIBRARY DIRECTORY
 * Opens the library, records a mark on each of three threads and closes it, a hundred times. Only
 * then do the threads end. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl_prof.h"

enum { kRounds = 100, kThreads = 3, kSignals = 32 };

static void* library;
static pthread_barrier_t barrier;

#define CALL(function) (__extension__(__typeof__(&(function))) dlsym(library, #function))

static void Require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "dlopen_host: %s\n", what);
  _Exit(1);
}

static void* Stamp(void* unused) {
  for (int round = 0; round < kRounds; ++round) {
    pthread_barrier_wait(&barrier);
    void* stamp = CALL(aclprofCreateStamp)();
    Require(CALL(aclprofMark)(stamp) == 0, "a mark failed");
    CALL(aclprofDestroyStamp)(stamp);
    pthread_barrier_wait(&barrier);
  }
  pthread_barrier_wait(&barrier);
  return unused;
}

static void ReadHandlers(sighandler_t handlers[kSignals]) {
  for (int signal = 0; signal < kSignals; ++signal) {
    struct sigaction action = {0};
    sigaction(signal, NULL, &action);
    handlers[signal] = action.sa_handler;
  }
}

static void Record(const char* directory) {
  aclprofConfig* config =
      CALL(aclprofCreateConfig)(NULL, 0, ACL_AICORE_NONE, NULL, ACL_PROF_MSPROFTX);
  Require(CALL(aclprofInit)(directory, strlen(directory)) == 0, "Init failed");
  Require(CALL(aclprofStart)(config) == 0, "Start failed");
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  Require(CALL(aclprofFinalize)() == 0, "Finalize failed");
  CALL(aclprofDestroyConfig)(config);
}

int main(int argc, char** argv) {
  Require(argc == 3, "give a library and a directory");
  sighandler_t before[kSignals];
  sighandler_t after[kSignals];
  ReadHandlers(before);
  pthread_t threads[kThreads];
  pthread_barrier_init(&barrier, NULL, kThreads + 1);
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, Stamp, NULL);

  for (int round = 0; round < kRounds; ++round) {
    library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    Require(library != NULL, "dlopen failed");
    Record(argv[2]);
    Require(dlclose(library) == 0, "dlclose failed");
  }

  pthread_barrier_wait(&barrier);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  ReadHandlers(after);
  Require(memcmp(before, after, sizeof(before)) == 0, "a signal's disposition has changed");
  return 0;
}
