#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/histogram.h"
#include "base/memory.h"
#include "runtime/engine/listener.h"

namespace aclprof {

struct LiveStat {
  enum class Kind : uint8_t { kOperator = 0, kRange = 1, kStep = 2 };
  Kind kind;
  std::string name;  // Valid UTF-8.
  bool overflow;     // It stands for all that has no row of its own.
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
      : Listener({.steps = true,
                  .step_range = NamePatterns(step_range),
                  .ranges = true,
                  .counts_losses = true}) {}

  // By kind, then by name, with each kind's overflow last.
  std::vector<LiveStat> Read() const;

 private:
  // When it is full, the lightest rows join the overflow. A new row starts with the weights of the
  // heaviest that ever left, so that a name that goes on recurring overtakes any that has stopped.
  class Table {
   public:
    Table(LiveStat::Kind kind, size_t most) : kind_(kind), most_(most) {}
    void Add(std::string_view name, double ns);
    void Clear();
    // Keeps the heaviest by time and the heaviest by count, up to three quarters of the rows.
    void Shrink();
    void AppendTo(std::vector<LiveStat>& stats) const;
    size_t bytes() const { return charge_.bytes(); }

   private:
    using Weights = std::array<double, 2>;  // By time, and by count.

    struct Row {
      Histogram ns;
      Weights head_start;

      Weights weights() const {
        return {head_start[0] + ns.sum(), head_start[1] + static_cast<double>(ns.count())};
      }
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

  void OnPass(int64_t now_ns, const LossCounts& losses) override;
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
