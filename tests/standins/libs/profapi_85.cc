// The part of libprofapi.so that is particular to CANN 8.5.
#include <array>

#include "sim/api/vendor.h"
#include "sim/switchboard.h"

namespace {

namespace switchboard = aclprof::sim::switchboard;
using aclprof::reporter::Hook;
using ReportData = int32_t (*)(uint32_t module, uint32_t kind, void* data, uint32_t length);

// A profiler installs itself from one thread.
constinit std::array<void*, static_cast<size_t>(Hook::kUseCpuCounter) + 1> offered{};
constinit bool controlled = false;
constinit bool reporter_ready = false;

// Hooks wait for the control callback. Type names also wait for the legacy reporter, because the
// runtime registers none unless that has answered 0.
void Activate() {
  for (size_t i = 0; controlled && i < offered.size(); ++i) {
    const auto which = static_cast<Hook>(i);
    if (which == Hook::kTypeName && !reporter_ready) continue;
    switchboard::SetHook(which == Hook::kDevice85 ? Hook::kDevice : which, offered[i]);
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int32_t MsprofRegisterProfileCallback(int32_t which, void* hook, uint32_t length) {
  const auto index = static_cast<size_t>(which);
  if (index >= offered.size() || hook == nullptr || length != sizeof hook) return -1;
  offered[index] = hook;
  Activate();
  return 0;
}

// After aclInit it is too late, and nothing says so.
int32_t profRegCtrlCallback(switchboard::ControlHook callback) {
  if (callback == nullptr) return -1;
  controlled |= switchboard::SetControlHook(callback);
  Activate();
  return 0;
}

int32_t profRegReporterCallback(ReportData callback) {
  if (callback == nullptr) return -1;
  constexpr uint32_t kReporterInit = 1;
  reporter_ready = callback(switchboard::kRuntimeModule, kReporterInit, nullptr, 0) == 0;
  Activate();
  return 0;
}
}
#pragma GCC visibility pop
