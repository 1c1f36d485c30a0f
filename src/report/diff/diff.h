// What changed between two runs. docs/reference/diff.md gives the method, and these are its
// details:
// - Devices move together, so their batches are averaged into one.
// - Operators that did not count are summed and tested once more, as "(all the rest)". That finds a
//   slowdown which is spread over thousands of them.
// - With fewer than 4 steps on a side, or with steps from different sources, totals are compared
//   after the later run is scaled to as many calls as the earlier made. Each operator's consecutive
//   calls are then the batches. If both runs called it equally often, the batches are paired, which
//   cancels the differences between its shapes.
// - A table does not say why its device was idle, so beside one all idle time is one row.
// - Captures without devices are compared by their ranges, so nested ranges count their time twice.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/profile.h"

namespace aclprof::report {

enum class Verdict : uint8_t {
  kChanged,
  kUntested,  // Large, but with too few samples to test.
  kNoise,     // Large, but within the runs' own variation.
  kSmall,
};

struct Change {
  Cost cost;  // For a quantile of the steps, only its name.
  double before_ns = 0;
  double after_ns = 0;
  std::optional<double> p_value;  // Adjusted for the number of tests.
  Verdict verdict = Verdict::kSmall;
  // Where like is compared with like: the operator's input shapes, the steps' kind, and the time of
  // the steps that run the operator, if only some do. That too is per step of the run.
  std::string shapes;
  std::string step_kind;
  double its_steps_ns = 0;
  double share = 0;  // Of the sum of the sizes of all that count; negative for a gain.

  std::string Phrase() const;  // "operator MatMul [7,4096]"
  double delta_ns() const { return after_ns - before_ns; }
  bool counts() const { return verdict <= Verdict::kUntested; }
};

struct Diff {
  // The net of the changes that count, over the time before.
  double NetShare() const;
  // The most that the time, a quantile of the steps, or the steps that run some operator have grown
  // by, as a share. Noise is left out.
  double Regression() const;
  bool changed() const;

  Profile before;
  Profile after;
  bool per_step = false;  // Else times are for as much work as `before` did.
  // The work varies, so `after` is what the later run would take for the mix of the earlier.
  bool like_for_like = false;
  double before_ns = 0;
  double after_ns = 0;
  std::vector<Change> changes;  // Those that count, then noise; each by size. None is kSmall.
  std::vector<Change> steps;    // p50 and p99.
};

absl::StatusOr<Diff> MakeDiff(std::span<const Source> before, std::span<const Source> after);

std::string DiffText(const Diff& diff, size_t top);
std::string DiffJson(const Diff& diff, size_t top);

}  // namespace aclprof::report
