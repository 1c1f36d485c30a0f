#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analysis/histogram.h"
#include "runtime/engine/listener.h"

namespace aclprof {

struct LiveStat {
  enum class Kind : uint8_t { kOperator = 0, kRange = 1, kStep = 2 };
  Kind kind;
  std::string name;  // Valid UTF-8.
  bool overflow;     // It stands for every name that came too late for a row of its own.
  uint64_t count;
  double sum_ns;
  double p50_ns;
  double p99_ns;
  double max_ns;
};

// The listener that keeps the durations of operators, ranges and steps since it was added. Every
// call needs the collector's lock.
class StatsFeed : public Listener {
 public:
  static constexpr size_t kMaxOperatorNames = 4096;
  static constexpr size_t kMaxRangeNames = 1024;

  explicit StatsFeed(const std::string& step_range)
      : Listener({.step_range = step_range, .ranges = true}) {}

  // By kind, then by name, with each kind's overflow last.
  std::vector<LiveStat> Read() const;

 private:
  class Table {
   public:
    Table(LiveStat::Kind kind, size_t most) : kind_(kind), most_(most) {}
    void Add(std::string_view name, double ns) { RowOf(name).Add(ns); }
    void AppendTo(std::vector<LiveStat>& stats) const;

   private:
    Histogram& RowOf(std::string_view name);

    LiveStat::Kind kind_;
    size_t most_;
    absl::flat_hash_map<std::string, Histogram> rows_;
    Histogram overflow_;
  };

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnUserRange(const UserRange& range) override;
  void OnStep(const Step& step) override;

  Table operators_{LiveStat::Kind::kOperator, kMaxOperatorNames};
  Table ranges_{LiveStat::Kind::kRange, kMaxRangeNames};
  Table steps_{LiveStat::Kind::kStep, 1};
  Step::Source step_source_ = Step::Source::kUserRange;
};

}  // namespace aclprof
