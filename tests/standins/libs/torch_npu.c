/* The gate through which torch_npu lets its annotations reach mstx. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { kMarkerKind = 1, kCoreModule = 1, kRangeStart = 2, kRangeEnd = 3, kFunctions = 4 };

static void* functions[kFunctions];

static int GetTable(int module, void**** table, unsigned* size) {
  static void** slots[kFunctions] = {NULL, &functions[1], &functions[2], &functions[3]};
  *table = slots;
  *size = kFunctions;
  return module != kCoreModule;
}

static int Annotate(const char* message) {
  const char* path = getenv("MSTX_INJECTION_PATH");
  void* tool = path != NULL ? dlopen(path, RTLD_NOW) : NULL;
  if (tool == NULL || ((int (*)(void*))dlsym(tool, "InitInjectionMstx"))(GetTable) != 0) return 0;
  const uint64_t id = ((uint64_t(*)(const char*, void*))functions[kRangeStart])(message, NULL);
  ((void (*)(uint64_t))functions[kRangeEnd])(id);
  return 1;
}

/* Whether an entry of LD_PRELOAD has a real path that ends in libmspti.so. */
static bool PreloadsMspti(void) {
  static const char kName[] = "libmspti.so";
  const char* variable = getenv("LD_PRELOAD");
  char* const entries = strdup(variable != NULL ? variable : "");
  bool found = false;
  for (char *rest = entries, path[PATH_MAX]; rest != NULL && !found;) {
    if (realpath(strsep(&rest, ":"), path) == NULL || strlen(path) < strlen(kName)) continue;
    found = strcmp(path + strlen(path) - strlen(kName), kName) == 0;
  }
  free(entries);
  return found;
}

/* Unless something preloaded has the function, this loads libmspti.so. */
int TorchStandinAskMspti(const char* kind) {
  void* ask = getenv("LD_PRELOAD") != NULL ? dlsym(RTLD_DEFAULT, "msptiActivityIsEnabled") : NULL;
  if (ask == NULL) ask = dlsym(dlopen("libmspti.so", RTLD_LAZY), "msptiActivityIsEnabled");
  return ((bool (*)(long))ask)(kind != NULL ? strtol(kind, NULL, 0) : kMarkerKind);
}

/* These make a range, and return whether it passed the gate: as releases before 26.1 do, and as
 * those that take LD_PRELOAD by its text and then ask mspti. */
int TorchStandinOldRange(const char* message) { return PreloadsMspti() && Annotate(message); }
int TorchStandinRange(const char* message) {
  return TorchStandinAskMspti(NULL) && Annotate(message);
}
