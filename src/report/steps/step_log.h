#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "analysis/events.h"
#include "analysis/histogram.h"
#include "export/exporter.h"
#include "report/steps/step_kinds.h"

namespace aclprof::report {

// A stretch of one capture, on one device or on all: a step, or several in a row.
struct Period {
  uint32_t capture = 0;
  uint32_t device = kNoDevice;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint64_t index = 0;    // The step's own number.
  uint64_t ordinal = 0;  // How many steps the device had before it.
  uint32_t thread = 0;   // Of a step on the host.

  // Of a step that has been judged.
  StepKinds::Cell cell;
  double size = 0;
  double expected_ns = 0;
  bool usual = true;
  int64_t gap_ns = 0;  // The time before it, in which its device did nothing.
  uint64_t group = 0;  // Of its last collective.

  double ns() const { return static_cast<double>(ElapsedNs(start_ns, end_ns)); }
  // Its device, or without one its thread.
  uint64_t lane() const { return uint64_t{device} << 32 | (device == kNoDevice ? thread : 0); }
  Period WithGap() const {
    Period longer = *this;
    longer.start_ns -= gap_ns;
    return longer;
  }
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
  std::map<std::pair<uint32_t, uint64_t>, uint64_t>
      counts_;              // By capture, and device or else thread.
  std::mt19937_64 random_;  // Never seeded: equal input gives equal output.
};

}  // namespace aclprof::report
