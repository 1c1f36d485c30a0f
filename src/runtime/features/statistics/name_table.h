#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/histogram.h"
#include "base/memory.h"
#include "runtime/features/statistics/snapshot.h"

namespace aclprof {

// Durations by name. When it is full, the lightest rows join the overflow. A new row starts with
// the weights of the heaviest that ever left, so that a name that goes on recurring overtakes any
// that has stopped.
class NameTable {
 public:
  NameTable(LiveStat::Kind kind, size_t most) : kind_(kind), most_(most) {}

  // With a device, it also counts towards metrics::kOperators.
  void Add(std::string_view name, double ns, uint32_t device = kNoDevice);
  void Clear();
  // Keeps the heaviest by time and the heaviest by count, up to three quarters of the rows.
  void Shrink();
  // Halves the weight that the past has in choosing the heaviest.
  void Age();

  void AppendTo(std::vector<LiveStat>& stats) const;
  void AppendHeaviest(size_t count, std::vector<LiveSeries>& series) const;
  // By NameKey. Empty if it has no row.
  std::string NameOf(uint64_t hash) const;
  size_t bytes() const { return charge_.bytes(); }

 private:
  using Weights = std::array<double, 2>;  // By time, and by count.

  struct Row {
    Histogram ns;
    Weights head_start;
    double recent_ns = 0;
    std::vector<std::pair<uint32_t, MetricValue>> by_device;

    Weights weights() const {
      return {head_start[0] + ns.sum(), head_start[1] + static_cast<double>(ns.count())};
    }
    void Add(double duration_ns, uint32_t device);
  };
  struct NameHash : absl::Hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
  };
  using Rows = std::unordered_map<std::string, Row, NameHash, std::equal_to<>>;

  static size_t BytesOf(const Rows::value_type& row);

  LiveStat::Kind kind_;
  size_t most_;
  Rows rows_;
  Histogram overflow_;
  Weights head_start_{};
  MemoryCharge charge_{MemoryUse::kStatistics};
};

}  // namespace aclprof
