#include "report/host_blame.h"

#include <algorithm>

namespace aclprof::report {

void HostBlame::AddGap(uint32_t device, uint32_t thread, int64_t start_ns, int64_t end_ns,
                       int64_t offset_ns) {
  if (end_ns <= start_ns) return;
  Waits& waits = devices_[device];
  // A falling offset must not make two gaps overlap.
  offset_ns = std::max(offset_ns, waits.last_end_ns - start_ns);
  waits.last_end_ns = end_ns + offset_ns;
  waits.gaps.insert(waits.gaps.end(),
                    {waits.last_end_ns, Gap{start_ns + offset_ns, thread, offset_ns}});
  while (waits.gaps.size() > kMaxGaps) GiveUpOldest(device, waits);
}

void HostBlame::AddActivity(const Span& range_or_call, bool started) {
  constexpr size_t kBatch = 4096;
  if (range_or_call.end_ns <= range_or_call.start_ns) return;
  held_.Push(Activity{range_or_call, started});
  if (held_.size() <= kMinHeld || ++added_ % kBatch != 0) return;
  int64_t reached_ns = devices_.empty() ? INT64_MIN : INT64_MAX;
  for (const auto& [id, waits] : devices_) reached_ns = std::min(reached_ns, waits.reached_ns);
  ApplyHeld(kMinHeld, reached_ns);
  ApplyHeld(kMaxHeld - kBatch, INT64_MAX);
}

void HostBlame::AddStep(uint32_t thread, int64_t start_ns, int64_t end_ns) {
  auto& steps = steps_[thread];
  if (!steps.emplace(start_ns, end_ns).second) return;
  if (step_count_ < kMaxSteps) {
    ++step_count_;
  } else {
    steps.erase(steps.begin());
  }
}

// It may lie within one step, or between two, or around one.
bool HostBlame::CrossesSteps(const Span& range) const {
  const auto found = steps_.find(range.lane);
  if (found == steps_.end()) return false;
  const auto& steps = found->second;
  auto next = steps.lower_bound(range.start_ns);
  if (next != steps.begin() && std::prev(next)->second > range.start_ns) {
    return std::prev(next)->second < range.end_ns;
  }
  if (next == steps.end() || next->first >= range.end_ns) return false;
  if (next->second > range.end_ns) return true;
  return ++next != steps.end() && next->first < range.end_ns;
}

void HostBlame::Finish() {
  ApplyHeld(0, INT64_MAX);
  for (auto& [device, waits] : devices_) {
    while (!waits.gaps.empty()) GiveUpOldest(device, waits);
  }
}

void HostBlame::ApplyHeld(size_t keep, int64_t until_ns) {
  held_.Sort();
  for (; held_.size() > keep && held_.front().end_ns <= until_ns; held_.Pop()) {
    if (held_.front().started && CrossesSteps(held_.front())) continue;
    for (auto& [device, waits] : devices_) Apply(held_.front(), device, waits);
  }
}

void HostBlame::Apply(const Span& activity, uint32_t device, Waits& waits) {
  const bool of_steps =
      costs_[activity.cost].kind == CostKind::kRange && steps_.contains(activity.lane);
  auto& gaps = waits.gaps;
  auto next = gaps.upper_bound(activity.start_ns);
  while (next != gaps.end() && next->second.start_ns < activity.end_ns) {
    const Gap gap = next->second;
    const bool own = gap.thread == activity.lane;
    if (!own && (!of_steps || gap.elsewhere || steps_.contains(gap.thread))) {
      ++next;
      continue;
    }
    const int64_t from = std::max(gap.start_ns, activity.start_ns);
    const int64_t to = std::min(next->first, activity.end_ns);
    if (to < next->first) {
      next->second.start_ns = to;
    } else {
      gaps.erase(next);
    }
    if (gap.start_ns < from) gaps.emplace(from, gap);
    if (own) {
      Charge(IdleIn(activity.cost), device, gap, from, to);
    } else {
      gaps.emplace(to, Gap{from, gap.thread, gap.offset_ns, activity.cost});
    }
    next = gaps.upper_bound(to);
  }
}

CostId HostBlame::IdleIn(CostId activity) {
  const auto [entry, added] = idle_in_.try_emplace(activity);
  if (added) {
    const Cost cost = costs_[activity];
    entry->second = costs_.IdOf(
        cost.kind == CostKind::kRange ? CostKind::kIdleInRange : CostKind::kIdleInCall, cost.name);
  }
  return entry->second;
}

void HostBlame::GiveUpOldest(uint32_t device, Waits& waits) {
  const auto [end_ns, gap] = *waits.gaps.begin();
  waits.gaps.erase(waits.gaps.begin());
  const CostId cost = gap.elsewhere ? IdleIn(*gap.elsewhere) : costs_.IdOf(CostKind::kIdleUnmarked);
  Charge(cost, device, gap, gap.start_ns, end_ns);
}

void HostBlame::Charge(CostId cost, uint32_t device, const Gap& gap, int64_t from_ns,
                       int64_t to_ns) {
  sink_.OnSpan({cost, device, gap.thread, from_ns - gap.offset_ns, to_ns - gap.offset_ns});
}

}  // namespace aclprof::report
