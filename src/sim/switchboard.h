// The simulator's libprofapi: it passes commands from a profiler to producers, and records back.
// Every function works before static initialisers have run, and holds no lock while it calls out.
//
// The producers behave as CANN's do:
// - Switches are kept for each device that a command names. Counter records need switch 0x4, L2
//   records 0x10, AI CPU records 0x8, the HWTS log 0x800, and a model's start and end marks 0x40.
// - With 9.1, record 805 comes at a captured graph's first execution after each START, and record
//   807 at START. With 8.5 and 9.0, record 805 comes only inside START, for the graphs of the
//   sender's current context.
// - A graph's collectives send their op info, node and task records when built and at each START,
//   and their ranges only at each STOP.
// - Fusion records come only at a load. Operator memory records carry the user's device id. The
//   record of a destroyed graph has the stream 0xFFFF.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "ascend/layout/reporter.h"

namespace aclprof::sim::switchboard {

// The release store in SetHook() pairs with the acquire load in HookOf().
using HookTable = std::array<std::atomic<void*>, static_cast<size_t>(reporter::Hook::kDevice) + 1>;
extern HookTable g_hooks;

template <typename Function>
Function* HookOf(reporter::Hook which) {
  return reinterpret_cast<Function*>(
      g_hooks[static_cast<size_t>(which)].load(std::memory_order_acquire));
}

// ---- For the profiler ----

// Null removes a hook. Returns false if there is no such hook.
bool SetHook(reporter::Hook which, void* hook);

// Tells the device hook of every device that is open.
void ReplayDevices();

// The hook that CANN 8.5 calls when AscendCL starts and ends. Once it has started, this fails.
using ControlHook = int32_t (*)(uint32_t kind, void* data, uint32_t length);
bool SetControlHook(ControlHook hook);

void SendCommand(const reporter::Command& command);

// "" for an id that no producer has asked for.
const char* TextOf(uint64_t id);

// ---- For producers ----

inline constexpr uint32_t kRuntimeModule = 7;

// A late producer is sent the commands that are in force.
using Producer = int32_t (*)(uint32_t kind, void* data, uint32_t length);
void AddProducer(uint32_t module, Producer producer);

void AnnounceInit();
void AnnounceFinalize();
void AnnounceDevice(uint32_t device, bool open);

void SetModelLoaded(uint32_t model, bool loaded);
bool IsModelLoaded(uint32_t model);

// `one_shot` is 0 for the records of something that runs many times.
inline int32_t Report(reporter::Call call, uint32_t one_shot, const void* record, uint32_t length) {
  using reporter::Call, reporter::Hook;
  if (call == Call::kApi || call == Call::kEvent) {
    auto* hook =
        HookOf<int32_t(uint32_t, const void*)>(call == Call::kApi ? Hook::kApi : Hook::kEvent);
    return hook != nullptr ? hook(one_shot, record) : 0;
  }
  auto* hook = HookOf<int32_t(uint32_t, const void*, uint32_t)>(
      call == Call::kCompact ? Hook::kCompact : Hook::kAdditional);
  return hook != nullptr ? hook(one_shot, record, length) : 0;
}

void NameType(uint16_t level, uint32_t type, const char* name);
uint64_t IdOf(std::string_view text);

// The CPU counter, unless a hook declines it at the first call; then CLOCK_MONOTONIC_RAW.
bool UsesCpuCounter();
uint64_t Timestamp();

}  // namespace aclprof::sim::switchboard
