/* What libmspti.so does to CANN's hooks and producers. It only counts the records that it gets. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int32_t MsprofRegisterProfileCallback(int32_t which, void* hook, uint32_t length);
int32_t profSetProfCommand(void* command, uint32_t length);

enum { kStart = 1, kStop = 2, kKernelKind = 2, kKernelSwitches = 0x4000800, kWithoutPreload = 6 };
enum { kCompactHook = 4, kApiHook = 9, kTypeNameHook = 11, kHashHook = 12, kDeviceHook = 16 };

static int records;
static bool enabled;

static int32_t Count(void) {
  ++records;
  return 0;
}

static uint64_t Ignore(void) { return 0; }

static void SetHook(int32_t which, void* hook) {
  MsprofRegisterProfileCallback(which, hook, sizeof hook);
}

__attribute__((constructor)) static void TakeNameHooks(void) {
  SetHook(kTypeNameHook, Ignore);
  SetHook(kHashHook, Ignore);
}

/* For device 0. It sends no INIT and no FINALIZE. */
static int Send(uint32_t type) {
  uint32_t words[5424 / 4] = {kKernelSwitches, [16 / 4] = 1, [276 / 4] = UINT32_MAX, type};
  return profSetProfCommand(words, sizeof words);
}

bool msptiActivityIsEnabled(int kind) { return enabled && kind == kKernelKind; }

/* As msptiSubscribe, which installs the hooks. */
int MsptiStandinSubscribe(void) {
  TakeNameHooks();
  SetHook(kApiHook, Count);
  SetHook(kCompactHook, Count);
  SetHook(kDeviceHook, Ignore);
  return 0;
}

/* As msptiActivityEnable, which installs none. */
int MsptiStandinEnable(void) {
  enabled = true;
  return Send(kStart);
}

int MsptiStandinStart(void) { return MsptiStandinSubscribe() + MsptiStandinEnable(); }

/* As msptiUnsubscribe. Returns how many records have come. */
int MsptiStandinStop(void) {
  Send(kStop);
  enabled = false;
  SetHook(kApiHook, NULL);
  SetHook(kCompactHook, NULL);
  SetHook(kDeviceHook, NULL);
  return records;
}

/* As msptiEnableDomain, which fails unless mspti believes that it was preloaded. */
int MsptiStandinEnableCallbacks(void) {
  const char* preloaded = getenv("LD_PRELOAD");
  return preloaded != NULL && strstr(preloaded, "libmspti.so") != NULL ? 0 : kWithoutPreload;
}
