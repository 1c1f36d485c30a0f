#pragma once

#include "report/diff/diff.h"

namespace aclprof::report {

// What a change must exceed to matter, as a share of the cost itself and of all the time.
struct Floor {
  double of_itself;
  double of_total;
};
inline constexpr Floor kDeviceFloor = {0.02, 0.001};
// The host's scheduler moves these from one run to the next, which no test within a run can see.
inline constexpr Floor kHostFloor = {0.10, 0.02};
inline constexpr Floor kHostStepFloor = {0.05, 0.02};
inline constexpr Floor kUntestedFloor = {0.10, 0.01};

// A change before its verdict.
struct Candidate {
  Change change;
  Floor floor;
  double shift_ns;  // What the floor applies to.
  bool of_steps = false;
};

// The chance that a comparison of two equal runs finds anything.
inline constexpr double kFalseAlarmRate = 0.01;

void Decide(Candidate& candidate, double total_ns);
// Adjusts their p-values for their number, and decides each.
void Judge(std::vector<Candidate>& candidates, double total_ns);
// Adds those of steps, and the others that are not small.
void AddTo(Diff& diff, std::span<const Candidate> judged);

}  // namespace aclprof::report
