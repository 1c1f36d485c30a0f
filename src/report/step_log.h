#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "analysis/events.h"
#include "analysis/histogram.h"
#include "export/exporter.h"

namespace aclprof::report {

// A stretch of one capture, on one device or on all: a step, or several in a row.
struct Period {
  uint32_t capture = 0;
  uint32_t device = kNoDevice;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint64_t index = 0;    // The step's own number.
  uint64_t ordinal = 0;  // How many steps the device had before it.

  double ns() const { return static_cast<double>(ElapsedNs(start_ns, end_ns)); }
  auto operator<=>(const Period&) const = default;
};

// Any number of steps in fixed memory: their distribution, the slowest, and an even sample.
class StepLog {
 public:
  static constexpr size_t kSampled = 4096;
  static constexpr size_t kSlowest = 256;

  void Add(Period step);

  const Histogram& durations() const { return durations_; }
  std::vector<Period> Slowest() const;  // Slowest first.
  std::vector<Period> Sample() const;   // By capture, device and time. All, if they are few.
  Period Median() const;                // Of the sample, which must not be empty.

 private:
  Histogram durations_;
  std::vector<Period> sample_;
  std::vector<Period> slowest_;  // A heap, with the quickest on top.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> counts_;
  std::mt19937_64 random_;  // Never seeded: equal input gives equal output.
};

}  // namespace aclprof::report
