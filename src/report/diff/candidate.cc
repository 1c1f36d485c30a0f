#include "report/diff/candidate.h"

#include <algorithm>
#include <cmath>

namespace aclprof::report {

void Decide(Candidate& candidate, double total_ns) {
  auto& [change, floor, shift_ns, of_steps] = candidate;
  if (change.its_steps_ns > 0) total_ns = change.its_steps_ns;
  const double least_ns = std::max(floor.of_itself * change.before_ns, floor.of_total * total_ns);
  if (std::abs(change.delta_ns()) <= least_ns) return;
  const bool real = change.p_value < kFalseAlarmRate && shift_ns > least_ns;
  change.verdict = !change.p_value ? Verdict::kUntested
                   : real          ? Verdict::kChanged
                                   : Verdict::kNoise;
}

void Judge(std::vector<Candidate>& candidates, double total_ns) {
  std::vector<double> p_values;
  for (const Candidate& candidate : candidates) {
    if (candidate.change.p_value) p_values.push_back(*candidate.change.p_value);
  }
  const std::vector<double> adjusted = AdjustPValues(p_values);
  auto next = adjusted.begin();
  for (Candidate& candidate : candidates) {
    if (candidate.change.p_value) candidate.change.p_value = *next++;
    Decide(candidate, total_ns);
  }
}

void AddTo(Diff& diff, std::span<const Candidate> judged) {
  for (const Candidate& candidate : judged) {
    if (candidate.of_steps) {
      diff.steps.push_back(candidate.change);
    } else if (candidate.change.verdict != Verdict::kSmall) {
      diff.changes.push_back(candidate.change);
    }
  }
}

}  // namespace aclprof::report
