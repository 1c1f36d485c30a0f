#include "hal/cann.h"

#include <cstdlib>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr uint32_t kControlAclJson = 1;
constexpr uint32_t kControlFinalize = 3;
constexpr uint32_t kCommandCall = 1;
// We also register as a producer, under an id that CANN does not use, to hear others' commands.
constexpr uint32_t kListenerModule = 0x7F;
// Signs our own commands, in the last bytes of a text field that we leave empty.
constexpr uint64_t kOwnCommand = 0x00666F72706C6361;
constexpr size_t kSignatureOffset = sizeof(reporter::Command::unused) - 16;

// The release store in Attach pairs with the acquire load in Attached.
std::atomic<Cann*> g_cann = nullptr;

}  // namespace

absl::StatusOr<Cann*> Cann::Attach(const ReportHooks& hooks) {
  Cann* cann = Attached();
  if (cann == nullptr) {
    ASSIGN_OR_RETURN(Symbols symbols, BindSymbols());
    cann = new Cann(std::move(symbols));
    g_cann.store(cann, std::memory_order_release);
  }
  // Hooks would take another profiler's records away from it.
  if (!cann->hooked_ && CheckNoOtherProfiler().ok()) {
    RETURN_IF_ERROR(cann->InstallHooks(hooks));
    cann->hooked_ = true;
  }
  return cann;
}

Cann* Cann::Attached() { return g_cann.load(std::memory_order_acquire); }

absl::Status Cann::InstallHooks(const ReportHooks& hooks) {
  using reporter::Hook;
  if (is_8_5()) {
    symbols_.register_control(OnControl);
    symbols_.register_reporter([](uint32_t, uint32_t, void*, uint32_t) { return 0; });
  }
  const auto hook = [](Hook which, auto* function) {
    return std::pair(which, reinterpret_cast<void*>(function));
  };
  for (const auto& [which, function] : {
           hook(
               Hook::kUseCpuCounter, +[]() -> int8_t { return 0; }),
           hook(Hook::kHash, hooks.hash),
           hook(Hook::kTypeName, hooks.type_name),
           hook(Hook::kApi, hooks.api),
           hook(Hook::kEvent, hooks.event),
           hook(Hook::kCompact, hooks.compact),
           hook(Hook::kAdditional, hooks.additional),
           hook(is_8_5() ? Hook::kDevice85 : Hook::kDevice, OnDeviceNotice),
       }) {
    if (symbols_.install_hook(static_cast<int32_t>(which), function, sizeof(void*)) != 0) {
      return absl::FailedPreconditionError(
          absl::StrCat("libprofapi.so refused hook ", static_cast<int>(which)));
    }
  }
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
  if (notice.open) {
    cann->open_.fetch_or(DeviceBit(notice.device), std::memory_order_relaxed);
  } else {
    cann->open_.fetch_and(~DeviceBit(notice.device), std::memory_order_relaxed);
  }
  if (auto* listener = cann->listener_.load(std::memory_order_relaxed)) listener();
  return 0;
}

int32_t Cann::OnControl(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr) return 0;
  cann->initialised_.store(true, std::memory_order_relaxed);
  if (kind == kControlAclJson && data != nullptr) {
    const absl::string_view section(static_cast<const char*>(data), length);
    const size_t key = section.find("\"switch\"");
    const size_t value = key == section.npos ? key : section.find('"', key + 8);
    if (value != section.npos && absl::StartsWith(section.substr(value), "\"on\"")) {
      cann->other_profiler_.store(true, std::memory_order_relaxed);
    }
  }
  if (kind == kControlFinalize) cann->other_profiler_.store(false, std::memory_order_relaxed);
  return 0;
}

int32_t Cann::OnCommand(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr || kind != kCommandCall || length != sizeof(reporter::Command)) return 0;
  const auto& command = *static_cast<const reporter::Command*>(data);
  if (Load<uint64_t>(command.unused + kSignatureOffset) == kOwnCommand) return 0;
  using enum reporter::CommandType;
  if (command.type == kStart) cann->other_profiler_.store(true, std::memory_order_relaxed);
  if (command.type == kFinalize) cann->other_profiler_.store(false, std::memory_order_relaxed);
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
  Store(command.unused + kSignatureOffset, kOwnCommand);
  if (symbols_.send_command(&command, sizeof(command)) == 0) return absl::OkStatus();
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
