#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analysis/analysis.h"
#include "analysis/histogram.h"
#include "collector/consumer.h"
#include "hal/backend.h"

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

// The consumer that keeps the durations of operators, ranges and steps since it was added. Every
// call needs the collector's lock.
class StatsFeed : public Consumer {
 public:
  static constexpr size_t kMaxOperatorNames = 4096;
  static constexpr size_t kMaxRangeNames = 1024;

  explicit StatsFeed(const std::string& step_range);

  // Counts what has ended without waiting for more about it. For the end.
  void Flush() { analysis_.Flush(); }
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

  struct Events : EventSink {
    void OnTask(const Task& task) override;
    void OnCollective(const Collective& collective) override;
    void OnUserRange(const UserRange& range) override;
    void OnStep(const Step& step) override;

    Table operators{LiveStat::Kind::kOperator, kMaxOperatorNames};
    Table ranges{LiveStat::Kind::kRange, kMaxRangeNames};
    Table steps{LiveStat::Kind::kStep, 1};
    Step::Source step_source = Step::Source::kUserRange;
  };

  Events events_;
  Analysis analysis_{events_, GetBackend().decoder(), {.api_ranges = false}};
};

}  // namespace aclprof
