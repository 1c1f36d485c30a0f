#include "hal/ascend/cann.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/status_macros.h"
#include "base/thread.h"
#include "hal/ascend/driver_device.h"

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

// What this thread is inside of. Neither is on a hot path.
thread_local bool t_installing_hooks = false;
thread_local bool t_in_device_notice = false;

DeviceSet DevicesOf(const reporter::Command& command) {
  DeviceSet devices = 0;
  for (uint32_t i = 0; i < std::min(command.device_count, kMaxDevices); ++i) {
    if (command.devices[i] < kMaxDevices) devices |= DeviceBit(command.devices[i]);
  }
  return devices;
}

}  // namespace

absl::StatusOr<Cann*> Cann::Attach(const ReportHooks& hooks) {
  Cann* cann = Attached();
  if (cann == nullptr) {
    ASSIGN_OR_RETURN(Symbols symbols, BindSymbols());
    cann = new Cann(std::move(symbols), hooks);
    g_cann.store(cann, std::memory_order_release);
  }
  // Hooks would take another profiler's records away from it.
  if (cann->hooked_.load(std::memory_order_relaxed) || !CheckNoOtherProfiler().ok()) return cann;
  // Listening comes first, because CANN then repeats the START of a profiler that is running.
  if (!std::exchange(cann->listening_, true) && cann->symbols_.register_producer != nullptr) {
    cann->symbols_.register_producer(kListenerModule, OnCommand);
    cann->collector_initialised_.store(false, std::memory_order_relaxed);  // It adds an INIT.
    if (!CheckNoOtherProfiler().ok()) return cann;
  }
  if (cann->is_8_5()) {
    cann->symbols_.register_control(OnControl);
    cann->symbols_.register_reporter([](uint32_t, uint32_t, void*, uint32_t) { return 0; });
  }
  RETURN_IF_ERROR(cann->InstallHooks());
  cann->missed_names_ = cann->open_devices() != 0;
  cann->hooked_.store(true, std::memory_order_relaxed);
  // On 8.5 the hooks have shut out CANN's profiler already.
  if (cann->is_8_5()) cann->AskForNanoseconds();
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
  RETURN_IF_ERROR(SetHook(Hook::kHash, hooks_.hash));
  RETURN_IF_ERROR(SetRecordHooks(hooks_));
  // On 9.x this replays the open devices.
  t_installing_hooks = true;
  const absl::Cleanup done = [] { t_installing_hooks = false; };
  return SetHook(is_8_5() ? Hook::kDevice85 : Hook::kDevice, OnDeviceNotice);
}

absl::Status Cann::RenewHooks() {
  if (!hooked_.load(std::memory_order_relaxed) || !CheckNoOtherProfiler().ok()) {
    return absl::OkStatus();
  }
  LoadMsptiAheadOfTorch();
  const bool taken = hooks_taken_.exchange(false, std::memory_order_relaxed);
  // Devices can have closed while mspti had the device hook.
  if (taken && !is_8_5()) open_.store(0, std::memory_order_relaxed);
  collector_initialised_.store(false, std::memory_order_relaxed);
  AskForNanoseconds();
  if (hooks_removed_.exchange(false, std::memory_order_relaxed) || taken) return InstallHooks();
  // The others are still ours, or are those of an mspti that has subscribed and has yet to start.
  RenewNameHooks();
  return absl::OkStatus();
}

void Cann::RenewNameHooks() const {
  if (!hooked_.load(std::memory_order_relaxed) || hooks_taken() ||
      collector_initialised_.load(std::memory_order_relaxed)) {
    return;
  }
  SetHook(reporter::Hook::kHash, hooks_.hash).IgnoreError();
  SetHook(reporter::Hook::kTypeName, hooks_.type_name).IgnoreError();
}

void Cann::AskForNanoseconds() const {
  if (!hooked_.load(std::memory_order_relaxed)) return;
  int8_t (*const decline)() = []() -> int8_t { return 0; };
  SetHook(reporter::Hook::kUseCpuCounter, decline).IgnoreError();  // Ticks will do as well.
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
  if (notice.device >= kMaxDevices) return 0;
  cann->called_back_.store(true, std::memory_order_relaxed);
  const DeviceSet bit = DeviceBit(notice.device);
  const DeviceSet before = notice.open ? cann->open_.fetch_or(bit, std::memory_order_relaxed)
                                       : cann->open_.fetch_and(~bit, std::memory_order_relaxed);
  if (!notice.open) cann->with_aicpu_groups_.fetch_and(~bit, std::memory_order_relaxed);
  // Every aclrtSetDevice repeats the notice. Those that are replayed while the hooks go in come on
  // the installing thread, which can hold the listener's lock.
  const bool changed = ((before & bit) != 0) != static_cast<bool>(notice.open);
  auto* listener = cann->listener_.load(std::memory_order_relaxed);
  if (!changed || t_installing_hooks || listener == nullptr) return 0;
  t_in_device_notice = true;
  listener();
  t_in_device_notice = false;
  return 0;
}

int32_t Cann::OnControl(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr) return 0;
  cann->called_back_.store(true, std::memory_order_relaxed);
  if (kind == kControlAclJson && data != nullptr) {
    const absl::string_view section(static_cast<const char*>(data), length);
    const size_t key = section.find("\"switch\"");
    const size_t value = key == section.npos ? key : section.find('"', key + 8);
    if (value != section.npos && absl::StartsWith(section.substr(value), "\"on\"")) {
      cann->collector_on_.store(true, std::memory_order_relaxed);
    }
  }
  if (kind == kControlGraphOptions) cann->collector_on_.store(true, std::memory_order_relaxed);
  if (kind == kControlFinalize) cann->collector_on_.store(false, std::memory_order_relaxed);
  return 0;
}

int32_t Cann::OnCommand(uint32_t kind, void* data, uint32_t length) {
  Cann* cann = Attached();
  if (cann == nullptr || kind != kCommandCall || length != sizeof(reporter::Command)) return 0;
  using enum reporter::CommandType;
  const auto& command = *static_cast<const reporter::Command*>(data);
  // Unlike CANN's collector and us, mspti sends no INIT and never asks for model loads.
  if ((command.type == kStart || command.type == kStop) &&
      (command.switches & reporter::kSwitchModelLoad) == 0 &&
      !cann->collector_initialised_.load(std::memory_order_relaxed)) {
    cann->FollowMspti(command);
  } else if (!cann->commanding_.load(std::memory_order_relaxed)) {
    cann->FollowCollector(command.type);
  }
  return 0;
}

// mspti has installed its own hooks by now, so there are none of ours to remove.
void Cann::FollowMspti(const reporter::Command& command) {
  if (command.type == reporter::CommandType::kStart) {
    mspti_devices_.fetch_or(DevicesOf(command), std::memory_order_relaxed);
    hooks_taken_.store(true, std::memory_order_relaxed);
    return;
  }
  mspti_devices_.fetch_and(~DevicesOf(command), std::memory_order_relaxed);
}

void Cann::FollowCollector(reporter::CommandType type) {
  using enum reporter::CommandType;
  if (type == kStart) collector_on_.store(true, std::memory_order_relaxed);
  if (type == kFinalize) {
    collector_on_.store(false, std::memory_order_relaxed);
    collector_initialised_.store(false, std::memory_order_relaxed);
  }
  if (type != kInit && type != kStart) return;
  collector_initialised_.store(true, std::memory_order_relaxed);
  // CANN's profiler must keep its records and its clock when we are merely linked. 8.5 cannot
  // remove a hook.
  if (is_8_5() || !hooked_.load(std::memory_order_relaxed)) return;
  hooks_removed_.store(true, std::memory_order_relaxed);
  SetRecordHooks({}).IgnoreError();
  SetHook(reporter::Hook::kUseCpuCounter, static_cast<int8_t (*)()>(nullptr)).IgnoreError();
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
  const Cann* cann = Attached();
  if (cann == nullptr) return absl::OkStatus();
  if (cann->mspti_devices_.load(std::memory_order_relaxed) != 0) return refuse("mspti is on");
  if (cann->collector_on_.load(std::memory_order_relaxed)) {
    return refuse("CANN's own profiler is on, through acl.json or the graph engine's options");
  }
  return absl::OkStatus();
}

uint32_t Cann::device_count() const {
  uint32_t count = 0;
  return symbols_.device_count(&count) == driver::kOk ? std::min(count, kMaxDevices) : 0;
}

absl::StatusOr<uint32_t> Cann::ToDriverId(uint32_t user_id) const {
  const uint32_t count = device_count();
  auto id = static_cast<int32_t>(user_id);
  if (user_id >= count) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no device ", user_id, ": the driver has ", count));
  }
  if ((symbols_.to_driver_id != nullptr && symbols_.to_driver_id(id, &id) != 0) ||
      static_cast<uint32_t>(id) >= kMaxDevices) {
    return absl::InvalidArgumentError(
        absl::StrCat("device ", user_id, " is not visible; see ASCEND_RT_VISIBLE_DEVICES"));
  }
  return id;
}

std::optional<uint32_t> Cann::ToUserId(uint32_t driver_id) const {
  for (uint32_t user_id = 0;; ++user_id) {
    const absl::StatusOr<uint32_t> id = ToDriverId(user_id);
    if (!id.ok()) return std::nullopt;
    if (*id == driver_id) return user_id;
  }
}

absl::Status Cann::MakeAicpuGroups(uint32_t device) const {
  const DeviceSet bit = DeviceBit(device);
  if ((with_aicpu_groups_.load(std::memory_order_relaxed) & bit) != 0) return absl::OkStatus();
  absl::Status status = DriverDevice(symbols_, device).MakeAicpuGroups();
  if (!absl::IsUnavailable(status)) with_aicpu_groups_.fetch_or(bit, std::memory_order_relaxed);
  return status;
}

// Before 9.1, the runtime describes its graphs only during START, and only those of the sender's
// context. Returns the device's default context if this thread has none, or another device's.
void* Cann::ContextForStart(uint32_t device) const {
  // A device that is just opening has no graphs, and its runtime is in mid-call.
  if (t_in_device_notice || symbols_.current_context == nullptr ||
      symbols_.default_context == nullptr || symbols_.set_context == nullptr) {
    return nullptr;
  }
  const auto default_of = [&](uint32_t id) -> void* {
    const std::optional<uint32_t> user_id = ToUserId(id);
    void* context = nullptr;
    const bool found =
        user_id && symbols_.default_context(static_cast<int32_t>(*user_id), &context) == 0;
    return found ? context : nullptr;
  };
  void* current = nullptr;
  if (symbols_.current_context(&current) != 0 || current == nullptr) return default_of(device);
  for (DeviceSet others = open_devices() & ~DeviceBit(device); others != 0; others &= others - 1) {
    if (default_of(std::countr_zero(others)) == current) return default_of(device);
  }
  return nullptr;
}

absl::Status Cann::Deliver(reporter::Command command) const {
  const bool start = command.type == reporter::CommandType::kStart;
  void* context = start ? ContextForStart(command.devices[0]) : nullptr;
  const auto send = [this](reporter::Command sent) {
    if (symbols_.send_command(&sent, sizeof(sent)) == 0) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "libprofapi.so refused a command; can it load libprofimpl.so?");
  };
  if (context == nullptr) return send(command);

  // A context needs a thread of its own, because a thread cannot be put back to having none.
  struct Outcome {
    absl::Status status;
    // Set by whichever comes first: the sender's end, or the end of the wait. The exchanges pair
    // with each other, and publish `status`.
    std::atomic<bool> settled = false;
  };
  constexpr int64_t kLongestStartNs = 20 * kSecond;
  const auto outcome = std::make_shared<Outcome>();
  Thread sender;
  RETURN_IF_ERROR(sender.Start("aclprof-command", [=, this]() mutable {
    symbols_.set_context(context);
    outcome->status = send(command);
    if (!outcome->settled.exchange(true)) return;
    // The start has been given up, so nobody else would switch the producers off again.
    command.type = reporter::CommandType::kStop;
    send(command).IgnoreError();
  }));
  sender.Join(kLongestStartNs);
  if (outcome->settled.exchange(true)) return outcome->status;
  return absl::DeadlineExceededError(
      "CANN did not take the start within 20 s; from a library's constructor, start on a thread "
      "that has called aclrtSetDevice");
}

absl::Status Cann::Send(reporter::CommandType type, uint64_t switches, uint64_t switches_hi,
                        DeviceSet devices) const {
  const Allowed allowed = allowed_.load(std::memory_order_relaxed);
  if (allowed == Allowed::kNone ||
      (allowed == Allowed::kOnlyStop && type != reporter::CommandType::kStop)) {
    return absl::OkStatus();
  }
  // The cache flag stays 0: with 1, a model's names would reach only the first to ask.
  reporter::Command command{
      .switches = switches, .switches_hi = switches_hi, .model_id = kNoModel, .type = type};
  for (; devices != 0; devices &= devices - 1) {
    command.devices[command.device_count++] = std::countr_zero(devices);
  }
  commanding_.store(true, std::memory_order_relaxed);
  absl::Status status = Deliver(command);
  if (type == reporter::CommandType::kFinalize) commanding_.store(false, std::memory_order_relaxed);
  return status;
}

absl::Status Cann::MarkStream(uint64_t index, uint16_t tag, void* stream) const {
  const int result = symbols_.mark_stream(index, kNoModel, tag, stream);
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
