#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "sim/device/machine.h"
#include "sim/host/reporter.h"

namespace aclprof::sim {

// What the runtime keeps for a device.
class HostDevice {
 public:
  HostDevice(Machine& machine, uint32_t id, uint32_t user_id)
      : machine_(machine), id_(id), user_id_(user_id) {}

  uint32_t id() const { return id_; }
  uint32_t user_id() const { return user_id_; }
  const Settings& settings() const { return machine_.settings(); }
  Engine& engine() const { return machine_.engine(); }

  // Sequentially consistent, as is the store in Switch(): a model that is being loaded during a
  // START is either found by the START or sees its switches.
  uint64_t switches() const { return switches_.load(); }
  Reporter reporter() const { return Reporter(switches()); }

  // Sets or clears the switches that the command names.
  void Switch(const reporter::Command& command);

  // The lowest that is free, so ids are soon reused.
  absl::StatusOr<uint16_t> TakeStreamId();
  void ReturnStreamId(uint16_t id);

  // For a chip with serial numbers, on which all streams count together.
  uint32_t TakeSerial() { return settings().first_task_id + serials_issued_++; }

  // Returns the new total of the memory that operators hold.
  int64_t Allocate(int64_t bytes) { return allocated_ += bytes; }

  // These two show in the device's system samples. A copy by a task is counted when that runs.
  void Hold(Module module, int64_t bytes) const;
  void CountCopy(uint64_t bytes, uint16_t direction) const;

 private:
  Machine& machine_;
  const uint32_t id_;
  const uint32_t user_id_;
  std::atomic<uint64_t> switches_ = 0;
  uint64_t switches_hi_ = 0;                  // Under the engine's lock.
  std::atomic<int64_t> allocated_ = 0;        // Orders nothing.
  std::atomic<uint32_t> serials_issued_ = 0;  // Likewise.

  std::mutex mutex_;
  std::set<uint16_t> returned_ids_;
  uint32_t ids_issued_ = 0;
};

}  // namespace aclprof::sim
