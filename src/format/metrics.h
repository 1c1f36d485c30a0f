// AI Core metric groups: the events that each one counts, and the columns computed from them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "format/record_sink.h"

namespace aclprof {

inline constexpr size_t kCounterSlots = 8;

// The only cores of a 310P or 910A count as cube cores.
enum class CoreSide : uint8_t { kCube, kVector, kBoth };

struct CoreCounters {
  uint64_t cycles = 0;
  std::array<uint64_t, kCounterSlots> events{};  // In the order of the side's event list.

  CoreCounters& operator+=(const CoreCounters& other) {
    cycles += other.cycles;
    for (size_t i = 0; i < kCounterSlots; ++i) events[i] += other.events[i];
    return *this;
  }
};

// Each side is summed over its blocks. A side that did not run is all zeros.
struct TaskCounters {
  CoreCounters cube;
  CoreCounters vector;
  uint32_t cube_blocks = 0;
  uint32_t vector_blocks = 0;
  uint32_t mhz = 0;       // The cores' frequency at the end; 0 stands for the nominal one.
  bool overflow = false;  // The device said so, or there are more cycles than fit in the task.
  // From a table: a value for each of DeviceInfo::metric_columns.
  const double* values = nullptr;
};

struct MetricGroup {
  static constexpr uint32_t kCustom = 0xFE;
  uint32_t value = 0;  // As aclprofAicoreMetrics, or kCustom.
  std::string name;
  std::vector<uint16_t> cube_events;
  std::vector<uint16_t> vector_events;  // Empty on a chip without vector cores of its own.
};

std::vector<MetricGroup> MetricGroupsOf(driver::Chip chip);

// Both fail, and list what there is, if the chip lacks the group. A name is matched in any letter
// case, and can also be "Custom:" followed by up to eight hexadecimal events and commas.
absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, uint32_t value);
absl::StatusOr<MetricGroup> FindMetricGroup(driver::Chip chip, std::string_view name);

// What to count on the L2 cache's channel, and what its records then say.
struct L2Counters {
  uint64_t requests = 0;
  uint64_t hits = 0;
  uint64_t victims = 0;
};
std::span<const uint16_t, kCounterSlots> L2EventsOf(driver::Chip chip);
L2Counters DecodeL2(driver::Chip chip, const std::array<uint64_t, kCounterSlots>& slots);

// How a column's value over a long time follows from its values over the parts of that time.
enum class Aggregation : uint8_t { kSum, kAverage, kLast };

enum class MetricUnit : uint8_t {
  kCycles,
  kMicroseconds,
  kRatio,
  kPercent,
  kCount,
  kKilobytes,
  kGigabytesPerSecond,
  kMegahertz,
};

struct MetricColumn {
  std::string name;  // As in op_summary, with its prefix and unit: "aic_mac_time(us)".
  CoreSide side;
  Aggregation aggregation;
  MetricUnit unit;
  std::string pipe;     // Set if this is the share of cycles for which a pipe was busy: "mte2".
  std::string formula;  // For people.
};

// Turns one device's counters into columns. It has no columns if the device counts nothing.
class MetricEvaluator {
 public:
  // The metric columns of op_summary.
  static MetricEvaluator ForTasks(const DeviceInfo& device);
  // For counters summed over any samples, cores or tasks. Times are then core time, block counts
  // and the duration play no part, and the last column is the frequency.
  static MetricEvaluator ForTotals(const DeviceInfo& device);

  const std::vector<MetricColumn>& columns() const { return columns_; }

  // The counters behind the values in a table's row, as far as ForTotals needs them: each side's
  // cycles, and for how many of them each pipe was busy.
  TaskCounters Recover(const double* values, double duration_ns) const;

  // Writes one value per column: NaN where there is none to give.
  void Evaluate(const TaskCounters& counters, double duration_ns, std::span<double> values) const;

 private:
  friend class MetricCompiler;

  enum class Shape : uint8_t {
    kCycles,
    kTotalTime,
    kSum,
    kRatio,
    kTime,
    kBandwidth,
    kQuotient,
    kMemoryBound,
    kCubeUtilization,
    kFrequency,
    kGiven,
  };
  struct Term {
    uint8_t slot = 0;
    double weight = 0;
  };
  struct Formula {
    Shape shape;
    bool vector = false;
    uint8_t term_count = 0;
    std::array<Term, 5> terms{};
  };

  std::vector<MetricColumn> columns_;
  std::vector<Formula> formulas_;  // One per column.
  uint32_t cube_cores_ = 0;
  uint32_t vector_cores_ = 0;
  uint32_t nominal_mhz_ = 0;
  bool totals_ = false;
};

}  // namespace aclprof
