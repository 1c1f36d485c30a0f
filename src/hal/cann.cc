#include "hal/cann.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr uint32_t kControlAclJson = 1;
constexpr uint32_t kControlGraphOptions = 2;
constexpr uint32_t kControlFinalize = 3;
constexpr uint32_t kCommandCall = 1;
// We also register as a producer, under an id that CANN does not use, to hear others' commands.
constexpr uint32_t kListenerModule = 0x7F;

// The release store in Attach pairs with the acquire load in Attached.
std::atomic<Cann*> g_cann = nullptr;

}  // namespace

absl::StatusOr<Cann*> Cann::Attach(const ReportHooks& hooks) {
  Cann* cann = Attached();
  if (cann == nullptr) {
    ASSIGN_OR_RETURN(Symbols symbols, BindSymbols());
    cann = new Cann(std::move(symbols), hooks);
    g_cann.store(cann, std::memory_order_release);
  }
  // Hooks would take another profiler's records away from it.
  if (!cann->hooked_.load(std::memory_order_relaxed) && CheckNoOtherProfiler().ok()) {
    RETURN_IF_ERROR(cann->InstallHooks());
    cann->hooked_.store(true, std::memory_order_relaxed);
  }
  return cann;
}

Cann* Cann::Attached() { return g_cann.load(std::memory_order_acquire); }

template <typename Function>
absl::Status Cann::SetHook(reporter::Hook which, Function* function) const {
  const auto number = static_cast<int32_t>(which);
  if (symbols_.install_hook(number, reinterpret_cast<void*>(function), sizeof(void*)) == 0) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat("libprofapi.so refused hook ", number));
}

absl::Status Cann::SetRecordHooks(const ReportHooks& hooks) const {
  using reporter::Hook;
  RETURN_IF_ERROR(SetHook(Hook::kTypeName, hooks.type_name));
  RETURN_IF_ERROR(SetHook(Hook::kApi, hooks.api));
  RETURN_IF_ERROR(SetHook(Hook::kEvent, hooks.event));
  RETURN_IF_ERROR(SetHook(Hook::kCompact, hooks.compact));
  return SetHook(Hook::kAdditional, hooks.additional);
}

absl::Status Cann::InstallHooks() {
  using reporter::Hook;
  if (is_8_5()) {
    symbols_.register_control(OnControl);
    symbols_.register_reporter([](uint32_t, uint32_t, void*, uint32_t) { return 0; });
  }
  int8_t (*const decline)() = []() -> int8_t { return 0; };
  RETURN_IF_ERROR(SetHook(Hook::kUseCpuCounter, decline));
  RETURN_IF_ERROR(SetHook(Hook::kHash, hooks_.hash));
  RETURN_IF_ERROR(SetRecordHooks(hooks_));
  RETURN_IF_ERROR(SetHook(is_8_5() ? Hook::kDevice85 : Hook::kDevice, OnDeviceNotice));
  missed_names_ = open_devices() != 0;  // Installing the device hook replays the open ones.
  if (symbols_.register_producer != nullptr) symbols_.register_producer(kListenerModule, OnCommand);
  return absl::OkStatus();
}

void Cann::SetDeviceListener(void (*listener)()) {
  listener_.store(listener, std::memory_order_relaxed);
}

int32_t Cann::OnDeviceNotice(void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr || data == nullptr || length <= offsetof(reporter::DeviceNotice, open)) {
    return 0;
  }
  const auto& notice = *static_cast<const reporter::DeviceNotice*>(data);
  if (notice.device >= reporter::kMaxDevices) return 0;
  cann->heard_.store(true, std::memory_order_relaxed);
  const DeviceSet bit = DeviceBit(notice.device);
  const DeviceSet before = notice.open ? cann->open_.fetch_or(bit, std::memory_order_relaxed)
                                       : cann->open_.fetch_and(~bit, std::memory_order_relaxed);
  // Every aclrtSetDevice repeats the notice. Those that are replayed while the hooks go in come on
  // the attaching thread, which can hold the listener's lock.
  const bool changed = ((before & bit) != 0) != static_cast<bool>(notice.open);
  if (!changed || !cann->hooked_.load(std::memory_order_relaxed)) return 0;
  if (auto* listener = cann->listener_.load(std::memory_order_relaxed)) listener();
  return 0;
}

int32_t Cann::OnControl(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr) return 0;
  cann->heard_.store(true, std::memory_order_relaxed);
  if (kind == kControlAclJson && data != nullptr) {
    const absl::string_view section(static_cast<const char*>(data), length);
    const size_t key = section.find("\"switch\"");
    const size_t value = key == section.npos ? key : section.find('"', key + 8);
    if (value != section.npos && absl::StartsWith(section.substr(value), "\"on\"")) {
      cann->other_profiler_.store(true, std::memory_order_relaxed);
    }
  }
  if (kind == kControlGraphOptions) cann->other_profiler_.store(true, std::memory_order_relaxed);
  if (kind == kControlFinalize) cann->other_profiler_.store(false, std::memory_order_relaxed);
  return 0;
}

int32_t Cann::OnCommand(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr || kind != kCommandCall || length != sizeof(reporter::Command)) return 0;
  if (cann->commanding_.load(std::memory_order_relaxed)) return 0;
  using enum reporter::CommandType;
  const reporter::CommandType type = static_cast<const reporter::Command*>(data)->type;
  if (type == kStart) cann->other_profiler_.store(true, std::memory_order_relaxed);
  if (type == kFinalize) cann->other_profiler_.store(false, std::memory_order_relaxed);
  // Merely being linked must not cost the other profiler its records. 8.5 cannot remove a hook.
  if ((type == kInit || type == kStart) && !cann->is_8_5() &&
      !cann->yielded_.exchange(true, std::memory_order_relaxed)) {
    cann->SetRecordHooks({}).IgnoreError();
  }
  return 0;
}

absl::Status Cann::CheckNoOtherProfiler() {
  const auto refuse = [](absl::string_view why) {
    return absl::AlreadyExistsError(absl::StrCat(
        why, "; two profilers would take each other's records, so switch that one off"));
  };
  const auto variable = [](const char* name) {
    return absl::NullSafeStringView(std::getenv(name));
  };
  if (!variable("PROFILER_SAMPLECONFIG").empty()) {
    return refuse("CANN's own profiler is on, since PROFILER_SAMPLECONFIG is set");
  }
  const absl::string_view mode = variable("PROFILING_MODE");
  if (mode == "true" || mode == "dynamic" || mode == "delay_or_duration") {
    return refuse(absl::StrCat("CANN's own profiler is on, since PROFILING_MODE is ", mode));
  }
  if (IsLibraryLoaded("libmspti.so")) return refuse("libmspti.so is loaded");
  const Cann* cann = Attached();
  if (cann != nullptr && cann->other_profiler_.load(std::memory_order_relaxed)) {
    return refuse("CANN's own profiler is on, through acl.json or the graph engine's options");
  }
  return absl::OkStatus();
}

uint32_t Cann::device_count() const {
  uint32_t count = 0;
  return symbols_.device_count(&count) == driver::kOk ? std::min(count, reporter::kMaxDevices) : 0;
}

absl::StatusOr<uint32_t> Cann::ToDriverId(uint32_t user_id) const {
  const uint32_t count = device_count();
  auto id = static_cast<int32_t>(user_id);
  if (user_id >= count) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no device ", user_id, ": the driver has ", count));
  }
  if ((symbols_.to_driver_id != nullptr && symbols_.to_driver_id(id, &id) != 0) ||
      static_cast<uint32_t>(id) >= reporter::kMaxDevices) {
    return absl::InvalidArgumentError(
        absl::StrCat("device ", user_id, " is not visible; see ASCEND_RT_VISIBLE_DEVICES"));
  }
  return id;
}

absl::Status Cann::Send(reporter::CommandType type, uint64_t switches, uint64_t switches_hi,
                        DeviceSet devices) const {
  // The cache flag stays 0: with 1, a model's names would reach only the first to ask.
  reporter::Command command{.switches = switches,
                            .switches_hi = switches_hi,
                            .model_id = reporter::kNoModel,
                            .type = type};
  for (; devices != 0; devices &= devices - 1) {
    command.devices[command.device_count++] = std::countr_zero(devices);
  }
  commanding_.store(true, std::memory_order_relaxed);
  if (yielded_.exchange(false, std::memory_order_relaxed)) RETURN_IF_ERROR(SetRecordHooks(hooks_));
  const int32_t result = symbols_.send_command(&command, sizeof(command));
  if (type == reporter::CommandType::kFinalize) commanding_.store(false, std::memory_order_relaxed);
  if (result == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "libprofapi.so refused a command; can it load libprofimpl.so?");
}

absl::Status Cann::MarkStream(uint64_t index, uint16_t tag, void* stream) const {
  const int result = symbols_.mark_stream(index, reporter::kNoModel, tag, stream);
  if (result == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("rtProfilerTraceEx failed with ", result,
                   "; is the stream's context current on this thread?"));
}

bool Cann::ReportsInTicks() const {
  // We ask for nanoseconds, but CANN keeps to whichever answer it got first.
  const int64_t before = HostNs();
  const auto time = static_cast<int64_t>(symbols_.reporter_time());
  return time < before || time > HostNs();
}

}  // namespace aclprof
