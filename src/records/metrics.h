// The counters of AI Cores, and the columns that are computed from them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace aclprof {

inline constexpr size_t kCounterSlots = 8;

// The only cores of a 310P or 910A count as cube cores.
enum class CoreSide : uint8_t { kCube, kVector, kBoth };

struct CoreCounters {
  uint64_t cycles = 0;
  std::array<uint64_t, kCounterSlots> events{};  // In the slots that the formulas name.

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
  // What gives a side's time: the number of its blocks, or, from a device that times each side
  // (MetricEvaluator::Cores::timed), that time in hundredths of a microsecond.
  uint32_t cube_extent = 0;
  uint32_t vector_extent = 0;
  uint32_t mhz = 0;       // The cores' frequency at the end; 0 stands for the nominal one.
  bool overflow = false;  // The device said so, or there are more cycles than fit in the task.
  // From a table: a value for each of its metric columns.
  const double* values = nullptr;
};

struct L2Counters {
  uint64_t requests = 0;
  uint64_t hits = 0;
  uint64_t victims = 0;
};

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

  bool operator==(const MetricColumn&) const = default;
};

// Turns one device's counters into columns. It has no columns if the device counts nothing.
class MetricEvaluator {
 public:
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

  // With `totals`, it is for counters that are summed over samples, cores or tasks.
  struct Cores {
    uint32_t cube;
    uint32_t vector;
    uint32_t nominal_mhz;
    bool totals;
    // As in the vendor's tables of some chips: a side's time is rounded to 10 ns, and memory_bound
    // comes from ratios of three decimals.
    bool rounded;
    bool timed;
  };

  MetricEvaluator() = default;
  explicit MetricEvaluator(const Cores& cores) : cores_(cores) {}
  // For a table, whose columns are known by their names alone.
  static MetricEvaluator ForTable(std::span<const std::string> names);

  MetricColumn& Add(std::string name, MetricUnit unit, const Formula& formula,
                    std::string text = "");

  const std::vector<MetricColumn>& columns() const { return columns_; }

  // The counters behind the values in a table's row, as far as totals need them: each side's
  // cycles, and for how many of them each pipe was busy.
  TaskCounters Recover(const double* values, double duration_ns) const;

  // Writes one value per column: NaN where there is none to give.
  void Evaluate(const TaskCounters& counters, double duration_ns, std::span<double> values) const;

 private:
  std::vector<MetricColumn> columns_;
  std::vector<Formula> formulas_;  // One per column.
  Cores cores_{};
};

}  // namespace aclprof
