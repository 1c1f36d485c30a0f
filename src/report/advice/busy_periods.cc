#include "report/advice/busy_periods.h"

#include <algorithm>
#include <span>

#include "export/exporter.h"

namespace aclprof::report {

void BusyPeriods::Add(ActivityId activity, uint64_t lane, int64_t start_ns, int64_t end_ns,
                      Runs run) {
  const bool continues = open_.size() > 1 && lane == last_lane_ &&
                         static_cast<double>(ElapsedNs(end_ns_, start_ns)) <= run.dispatch_ns;
  if (start_ns >= end_ns_ && !continues) {
    Close();
    open_lanes_.clear();
    start_ns_ = std::max(end_ns_, start_ns - static_cast<int64_t>(run.dispatch_ns));
  }
  run.dispatch_ns =
      std::clamp(static_cast<double>(ElapsedNs(start_ns_, start_ns)), 0.0, run.dispatch_ns);
  FollowLanes(lane, start_ns, end_ns);
  if (end_ns >= end_ns_) last_lane_ = lane;
  end_ns_ = std::max(end_ns_, end_ns);
  if (activity >= totals_.size()) {
    totals_.resize(activity + 1);
    alone_.resize(activity + 1);
  }
  totals_[activity] += run;
  open_.push_back({lane, activity, run});
  if (open_.size() >= compact_at_) Compact();
}

// A lane that starts after a rest may have waited for any that has just been busy.
void BusyPeriods::FollowLanes(uint64_t lane, int64_t start_ns, int64_t end_ns) {
  constexpr int64_t kHandoverNs = 20'000;
  constexpr int64_t kRestNs = 2'500;
  auto own = std::ranges::find(open_lanes_, lane, &OpenLane::id);
  if (own == open_lanes_.end()) own = open_lanes_.insert(own, {lane, INT64_MIN});
  if (std::exchange(own->end_ns, end_ns) >= start_ns - kRestNs) return;
  for (OpenLane& other : open_lanes_) {
    other.awaited |= other.id != lane && start_ns > start_ns_ + kRestNs &&
                     other.end_ns >= start_ns - kHandoverNs;
  }
}

// Leaves one entry for each lane and activity, in that order.
void BusyPeriods::Compact() {
  const auto key = [](const Entry& entry) { return std::pair(entry.lane, entry.activity); };
  std::ranges::sort(open_, {}, key);
  size_t kept = 0;
  for (size_t i = 1; i < open_.size(); ++i) {
    if (key(open_[i]) == key(open_[kept])) {
      open_[kept].runs += open_[i].runs;
    } else {
      open_[++kept] = open_[i];
    }
  }
  open_.resize(kept + 1);
  compact_at_ = std::max(compact_at_, 2 * open_.size());
}

void BusyPeriods::Close() {
  if (open_.size() <= 1) {
    if (!open_.empty()) alone_[open_[0].activity] += open_[0].runs;
    return open_.clear();
  }
  Compact();
  struct Lane {
    std::span<const Entry> entries;
    const Entry* longest;
    double ns;
  };
  std::vector<Lane> lanes;
  for (const Entry& entry : open_) {
    if (lanes.empty() || lanes.back().longest->lane != entry.lane)
      lanes.push_back({{&entry, 0}, &entry, 0});
    Lane& lane = lanes.back();
    lane.entries = {lane.entries.data(), lane.entries.size() + 1};
    if (entry.runs.ns > lane.longest->runs.ns) lane.longest = &entry;
    lane.ns += entry.runs.ns_with_dispatch();
  }
  std::ranges::stable_sort(lanes, std::greater(), &Lane::ns);

  const Lane& second = lanes[lanes.size() > 1 ? 1 : 0];
  constexpr std::pair<ActivityId, ActivityId> kAnyKind(UINT32_MAX, UINT32_MAX);
  Kind& kind = kinds_[entries_ < kMaxEntries
                          ? std::pair(lanes[0].longest->activity, second.longest->activity)
                          : kAnyKind];
  kind.ns += static_cast<double>(ElapsedNs(start_ns_, end_ns_));
  entries_ -= kind.runs.size();
  for (uint32_t number = 0; number < lanes.size(); ++number) {
    const OpenLane& lane =
        *std::ranges::find(open_lanes_, lanes[number].longest->lane, &OpenLane::id);
    const bool on_the_way = lane.awaited || lane.end_ns == end_ns_;
    for (const Entry& entry : lanes[number].entries)
      kind.runs[{number, on_the_way, entry.activity}] += entry.runs;
  }
  entries_ += kind.runs.size();
  open_.clear();
}

double BusyPeriods::Gain(Saving saving) const {
  double gain_ns = 0;
  for (ActivityId activity = 0; activity < alone_.size(); ++activity) {
    if (alone_[activity].count != 0) gain_ns += saving(activity, alone_[activity]);
  }
  for (const auto& [key, kind] : kinds_) {
    double saved_ns = 0;
    std::vector<double> left_ns(std::get<0>(kind.runs.rbegin()->first) + 1);  // By lane.
    for (const auto& [place, runs] : kind.runs) {
      const auto [lane, on_the_way, activity] = place;
      const double ns = saving(activity, runs);
      saved_ns += on_the_way ? ns : 0;
      left_ns[lane] += runs.ns_with_dispatch() - ns;
    }
    gain_ns += std::max(0.0, std::min(saved_ns, kind.ns - std::ranges::max(left_ns)));
  }
  return gain_ns;
}

}  // namespace aclprof::report
