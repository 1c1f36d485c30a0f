// The host's half of the backend: our hooks in CANN's libprofapi.so, and commands to its producers.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "ascend/layout/reporter.h"
#include "hal/ascend/symbols.h"
#include "hal/request.h"

namespace aclprof {

// Called on the producers' own threads. A `flag` of 0 marks a persistent record.
struct ReportHooks {
  int32_t (*api)(uint32_t flag, const reporter::Api* record);
  int32_t (*event)(uint32_t flag, const reporter::Event* record);
  int32_t (*compact)(uint32_t flag, const void* record, uint32_t length);
  int32_t (*additional)(uint32_t flag, const void* record, uint32_t length);
  int32_t (*type_name)(uint16_t level, uint32_t type, const char* name, size_t length);
  uint64_t (*hash)(const char* text, size_t length);
};

// One per process, and never destroyed, because hooks cannot be taken back.
class Cann {
 public:
  // Binds and hooks at the first call that finds a backend. Calls must not overlap.
  static absl::StatusOr<Cann*> Attach(const ReportHooks& hooks);
  // Null until then. Any thread.
  static Cann* Attached();

  const Symbols& symbols() const { return symbols_; }
  bool is_8_5() const { return symbols_.register_control != nullptr; }

  // For each start of ours, unless another profiler is at work: any library can have replaced the
  // hooks since the last. It must not overlap with Attach.
  absl::Status RenewHooks();
  // Only the hooks for names, which the mere loading of libmspti.so replaces. Any thread.
  void RenewNameHooks() const;
  // CANN chooses its clock once, for every profiler, and its own counts on CPU counter ticks. So
  // we ask for nanoseconds only when we start, or if the counter cannot be trusted.
  void AskForNanoseconds() const;

  // The devices that CANN has announced as open.
  DeviceSet open_devices() const { return open_.load(std::memory_order_relaxed); }
  // Called after each change to those, on the thread that opened or reset the device.
  void SetDeviceListener(void (*listener)());

  // CANN had opened a device before the hooks went in, so the names it had hashed were missed.
  bool missed_names() const { return missed_names_; }
  // On 8.5, until CANN first calls us. If a device is open all the same, the hooks came too late.
  bool hooks_unconfirmed() const {
    return is_8_5() && !called_back_.load(std::memory_order_relaxed);
  }

  // An error that names it, if CANN's own profiler or mspti is at work in this process.
  static absl::Status CheckNoOtherProfiler();
  // Whether mspti has started, and so taken all the hooks, since they were last renewed.
  bool hooks_taken() const { return hooks_taken_.load(std::memory_order_relaxed); }

  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id) const;
  std::optional<uint32_t> ToUserId(uint32_t driver_id) const;
  uint32_t device_count() const;

  // As DriverDevice::MakeAicpuGroups, but only once for each opening of the device.
  absl::Status MakeAicpuGroups(uint32_t device) const;

  // From our INIT to our FINALIZE, the producers count as ours. Calls must not overlap.
  absl::Status Send(reporter::CommandType type, uint64_t switches, uint64_t switches_hi,
                    DeviceSet devices) const;
  // As the process exits, producers are destroyed. Commands that could reach one are withheld.
  enum class Allowed : uint8_t { kAll, kOnlyStop, kNone };
  void AllowCommands(Allowed allowed) { allowed_.store(allowed, std::memory_order_relaxed); }

  absl::Status MarkStream(uint64_t index, uint16_t tag, void* stream) const;

  // Whether times in reporter records are CPU counter ticks rather than host nanoseconds.
  bool ReportsInTicks() const;

 private:
  Cann(Symbols symbols, const ReportHooks& hooks) : symbols_(std::move(symbols)), hooks_(hooks) {}

  absl::Status InstallHooks();
  absl::Status SetRecordHooks(const ReportHooks& hooks) const;
  void* ContextForStart(uint32_t device) const;
  absl::Status Deliver(reporter::Command command) const;
  void FollowMspti(const reporter::Command& command);
  void FollowCollector(reporter::CommandType type);
  template <typename Function>
  absl::Status SetHook(reporter::Hook which, Function* function) const;
  static int32_t OnDeviceNotice(void* notice, uint32_t length);
  static int32_t OnControl(uint32_t kind, void* data, uint32_t length);
  static int32_t OnCommand(uint32_t kind, void* data, uint32_t length);

  const Symbols symbols_;
  const ReportHooks hooks_;
  bool listening_ = false;
  bool missed_names_ = false;
  // Each of these stands alone and publishes nothing else, so all their accesses are relaxed.
  std::atomic<DeviceSet> open_ = 0;
  std::atomic<void (*)()> listener_ = nullptr;
  std::atomic<bool> hooked_ = false;
  std::atomic<bool> called_back_ = false;
  mutable std::atomic<bool> commanding_ = false;
  mutable std::atomic<DeviceSet> with_aicpu_groups_ = 0;
  std::atomic<Allowed> allowed_ = Allowed::kAll;
  std::atomic<bool> collector_initialised_ = false;  // CANN's own.
  std::atomic<bool> collector_on_ = false;
  std::atomic<DeviceSet> mspti_devices_ = 0;
  std::atomic<bool> hooks_taken_ = false;
  std::atomic<bool> hooks_removed_ = false;  // By us, for CANN's collector.
};

}  // namespace aclprof
