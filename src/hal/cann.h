// The host half of a backend: our hooks in CANN's switchboard, and commands to its producers.
#pragma once

#include <atomic>
#include <cstdint>

#include "absl/status/statusor.h"
#include "format/reporter.h"
#include "hal/symbols.h"

namespace aclprof {

// A bit per driver id.
using DeviceSet = uint64_t;

constexpr DeviceSet DeviceBit(uint32_t device) { return DeviceSet{1} << device; }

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

  // The devices that CANN has announced as open.
  DeviceSet open_devices() const { return open_.load(std::memory_order_relaxed); }
  // Called after each change to those, on the thread that opened or reset the device.
  void SetDeviceListener(void (*listener)());

  // CANN had opened a device before the hooks went in, so the names it had hashed were missed.
  bool missed_names() const { return missed_names_; }
  // On 8.5, until CANN first calls us. If a device is open all the same, the hooks came too late.
  bool may_be_deaf() const { return is_8_5() && !heard_.load(std::memory_order_relaxed); }

  // An error that names it, if CANN's own profiler or mspti is at work in this process.
  static absl::Status CheckNoOtherProfiler();

  absl::StatusOr<uint32_t> ToDriverId(uint32_t user_id) const;
  uint32_t device_count() const;

  // From our INIT to our FINALIZE, the producers count as ours. Calls must not overlap.
  absl::Status Send(reporter::CommandType type, uint64_t switches, uint64_t switches_hi,
                    DeviceSet devices) const;
  absl::Status MarkStream(uint64_t index, uint16_t tag, void* stream) const;

  // Whether times in reporter records are CPU counter ticks rather than host nanoseconds.
  bool ReportsInTicks() const;

 private:
  Cann(Symbols symbols, const ReportHooks& hooks) : symbols_(std::move(symbols)), hooks_(hooks) {}

  absl::Status InstallHooks();
  absl::Status SetRecordHooks(const ReportHooks& hooks) const;
  template <typename Function>
  absl::Status SetHook(reporter::Hook which, Function* function) const;
  static int32_t OnDeviceNotice(void* notice, uint32_t length);
  static int32_t OnControl(uint32_t kind, void* data, uint32_t length);
  static int32_t OnCommand(uint32_t kind, void* data, uint32_t length);

  const Symbols symbols_;
  const ReportHooks hooks_;
  bool missed_names_ = false;
  // Each of these stands alone and publishes nothing else, so all their accesses are relaxed.
  std::atomic<DeviceSet> open_ = 0;
  std::atomic<void (*)()> listener_ = nullptr;
  std::atomic<bool> hooked_ = false;
  std::atomic<bool> heard_ = false;
  mutable std::atomic<bool> commanding_ = false;
  mutable std::atomic<bool> yielded_ = false;  // The record hooks, to another profiler.
  std::atomic<bool> other_profiler_ = false;
};

}  // namespace aclprof
