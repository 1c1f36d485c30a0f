// What the rules of advice know of one device of one capture.
#pragma once

#include <vector>

#include "report/advice/busy_periods.h"
#include "report/advice/host_waits.h"

namespace aclprof::report {

// Zero is unknown.
struct Cores {
  uint32_t cube = 0;
  uint32_t vector = 0;
  uint32_t rated_mhz = 0;
  uint32_t top_mhz = 0;   // The rated frequency, or a higher one at which an operator ran.
  bool inferred = false;  // From a table's counters.
};

// Runs that every rule treats alike.
struct Activity {
  enum class Kind : uint8_t { kOperator, kCollective, kSmallCollective, kCopy };
  // Up to this size, a collective's time is mostly latency.
  static constexpr uint64_t kSmallCollectiveBytes = 128 << 10;

  Kind kind = Kind::kOperator;
  uint32_t id = 0;     // An operator's ShapeId, or a collective's CostId.
  uint32_t mhz = 0;    // Of the cores while an operator ran, if that is known.
  uint64_t group = 0;  // Of a collective.

  auto operator<=>(const Activity&) const = default;
};

struct DeviceLog {
  // A run of an operator is slow if it takes this many times as long as is usual for its shape.
  static constexpr double kSlowFactor = 1.5;
  // Operators are small below this time, and can fuse when this many are in a row.
  static constexpr double kSmallOperatorNs = 10'000;
  static constexpr uint32_t kShortestFusableRun = 3;

  uint32_t capture = 0;
  uint32_t device = 0;
  Cores cores;
  double steps = 0;       // One that a time window cuts counts in part.
  uint64_t launches = 0;  // Of operators, collectives and copies.
  uint32_t most_blocks = 0;
  uint64_t fusable_runs = 0;
  uint64_t fusable_operators = 0;
  bool knows_launches = false;  // Otherwise its waits for the host are inferred from its gaps.
  bool is_stage = false;        // Of a pipeline: it sends or receives.
  double active_ns = 0;         // From its first work to its last, less pauses between steps.

  std::vector<Activity> activities;  // By ActivityId.
  BusyPeriods periods;
  HostWaits waits;
};

}  // namespace aclprof::report
