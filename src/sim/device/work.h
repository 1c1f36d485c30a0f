// What the host hands to a device, and what the device makes of it.
#pragma once

#include <memory>
#include <vector>

#include "sim/task.h"

namespace aclprof::sim {

struct TaskId {
  uint16_t stream;
  uint16_t task;
  uint16_t high = 0;  // On a chip with serial numbers, `task` and this are their two halves.

  uint32_t serial() const { return uint32_t{high} << 16 | task; }
};

// A task together with the ids under which the host has reported it.
struct Launch {
  TaskRef task;
  TaskId id{};
  std::shared_ptr<const std::vector<TaskId>> part_ids;  // Of a collective whose parts are tasks.
  uint64_t index = 0;                                   // A mark's, or the number of a flip.
  uint64_t model = 0;                                   // A mark's.
  uint16_t tag = 0;                                     // Likewise.
  bool by_aicpu = false;  // A flip on a stream that only the AI CPU knows.
};

// The end of some work. Once submitted, it belongs to the engine.
struct Signal {
  bool known() const { return time != kNever; }
  Nanos time = kNever;
};
using SignalRef = std::shared_ptr<Signal>;

// Without a task, it takes no time and leaves no record: it only waits, or signals.
struct Work {
  Launch launch;
  SignalRef wait;
  SignalRef signal;
};

// The stretch of device time taken by a launch, or by one part of a collective.
struct Span {
  static constexpr int kWhole = -1;
  Launch launch;
  Nanos start;
  Nanos end;
  int part = kWhole;
};

}  // namespace aclprof::sim
