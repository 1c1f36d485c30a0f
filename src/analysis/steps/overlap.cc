#include "analysis/steps/overlap.h"

#include <algorithm>

namespace aclprof {

void Overlap::Add(Lane lane, int64_t start_ns, int64_t end_ns) {
  if (end_ns <= start_ns) return;
  if (!swept_ns_) swept_ns_ = computing_until_ns_ = communicating_until_ns_ = start_ns;
  SweepTo(start_ns);
  int64_t& until_ns = lane == Lane::kComputing ? computing_until_ns_ : communicating_until_ns_;
  until_ns = std::max(until_ns, end_ns);
}

void Overlap::Finish() {
  if (swept_ns_) SweepTo(std::max(computing_until_ns_, communicating_until_ns_));
  for (const auto& interval : growing_) {
    if (interval) sink_.OnOverlap(*interval);
  }
}

void Overlap::SweepTo(int64_t ns) {
  const int64_t from = swept_ns_.value_or(ns);
  if (ns <= from) return;
  const int64_t computed = std::clamp(computing_until_ns_, from, ns);
  const int64_t communicated = std::clamp(communicating_until_ns_, from, ns);
  Extend(Lane::kComputing, from, computed);
  Extend(Lane::kCommunication, from, communicated);
  Extend(Lane::kExposed, computed, communicated);
  Extend(Lane::kFree, std::max(computed, communicated), ns);
  swept_ns_ = ns;
}

void Overlap::Extend(Lane lane, int64_t start_ns, int64_t end_ns) {
  if (end_ns <= start_ns) return;
  std::optional<OverlapInterval>& interval = growing_[static_cast<size_t>(lane)];
  if (interval && interval->end_ns == start_ns) {
    interval->end_ns = end_ns;
    return;
  }
  if (interval) sink_.OnOverlap(*interval);
  interval = OverlapInterval{device_, lane, start_ns, end_ns};
}

}  // namespace aclprof
