#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/expected/step_work.h"
#include "analysis/histogram.h"
#include "report/roofline/footprint.h"

namespace aclprof::report {

// Sorts steps into kinds by their names, their phases and the size of their work.
class StepKinds {
 public:
  // Steps that are much alike. A kind is a run of cells.
  struct Cell {
    uint16_t label = 0;
    Phase phase = Phase::kUnknown;
    int16_t level = 0;  // Two for each doubling of the size.

    auto operator<=>(const Cell&) const = default;
  };
  struct Steps {
    Histogram ns;
    double least_size = INFINITY;
    double most_size = 0;
    Footprint work;  // Of the operators that have a formula.
  };
  struct Kind : Steps {
    std::string name;
    Cell first;
    Cell last;
  };
  // What StepWork::size counts.
  enum class Unit : uint8_t { kNanoseconds, kRows, kTokens };

  // `name` is the step's, or its model's.
  Cell Add(const StepWork& work, const std::string& name, double size, const Footprint& footprint);
  // After the last Add. A program that `attends` is taken for a language model.
  void Sort(bool attends);

  const std::vector<Kind>& kinds() const { return kinds_; }  // The commonest first.
  Unit unit() const { return unit_; }
  // Whether some steps have much more work than others.
  bool varied() const;
  std::optional<size_t> KindOf(Cell cell) const;
  // The step may be of another run.
  std::optional<size_t> KindOf(const StepWork& work) const;

 private:
  static constexpr size_t kMaxLabels = 64;

  void AddKind(Cell first, Cell last, const char* word);

  std::map<uint64_t, uint16_t> label_numbers_;
  std::vector<std::string> labels_;
  std::map<Cell, Steps> cells_;
  std::vector<Kind> kinds_;
  Unit unit_ = Unit::kNanoseconds;
};

}  // namespace aclprof::report
