#include "report/profile.h"

#include <algorithm>

namespace aclprof::report {

bool Profile::simulated() const {
  return std::any_of(captures.begin(), captures.end(), [](const Capture& capture) {
    return capture.info.backend == BackendKind::kSimulator;
  });
}

bool Profile::knows_losses() const {
  return std::all_of(captures.begin(), captures.end(),
                     [](const Capture& capture) { return capture.form == Form::kRaw; });
}

bool Profile::has_devices() const { return Total().total_ns > 0; }

TimeSplit Profile::Total() const {
  TimeSplit total;
  for (const Capture& capture : captures) {
    for (const auto& [device, time] : capture.devices) {
      total.total_ns += time.total_ns;
      total.exposed_ns += time.exposed_ns;
      total.idle_ns += time.idle_ns;
    }
  }
  return total;
}

std::vector<Amount> Profile::Ranked(CostKind first, CostKind last) const {
  std::vector<Amount> amounts;
  for (CostId id = 0; id < tallies.size(); ++id) {
    if (costs[id].kind >= first && costs[id].kind <= last && tallies[id].ns.count() != 0) {
      amounts.push_back({id, tallies[id].ns.sum()});
    }
  }
  SortAmounts(amounts);
  return amounts;
}

uint64_t Profile::Count(CostKind kind) const {
  uint64_t count = 0;
  for (CostId id = 0; id < tallies.size(); ++id) {
    if (costs[id].kind == kind) count += tallies[id].ns.count();
  }
  return count;
}

std::optional<Profile::Bound> Profile::BoundOf(CostId op) const {
  if (!metrics) return std::nullopt;
  const std::vector<MetricColumn>& columns = metrics->columns();
  std::vector<double> values(columns.size());
  metrics->Evaluate(tallies[op].counters, 0, values);
  std::optional<Bound> bound;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].pipe.empty() || !(values[i] > (bound ? bound->ratio : 0))) continue;
    const char* side = columns[i].side == CoreSide::kVector ? "aiv " : "aic ";
    bound = Bound{side + columns[i].pipe, values[i]};
  }
  return bound;
}

std::optional<uint32_t> Profile::RankOf(const Period& step) const {
  if (const auto group = ranks.find(step.group); group != ranks.end()) {
    const auto member = group->second.find({step.capture, step.device});
    if (member != group->second.end()) return member->second;
  }
  const int32_t rank = captures[step.capture].info.rank;
  return rank < 0 ? std::nullopt : std::optional<uint32_t>(rank);
}

std::vector<uint32_t> Profile::Hang::Absent() const {
  constexpr uint32_t kMaxRanks = 1 << 16;
  std::vector<uint32_t> absent;
  for (uint32_t rank = 0; rank < std::min(ranks, kMaxRanks); ++rank) {
    if (!arrived.contains(rank)) absent.push_back(rank);
  }
  return absent;
}

}  // namespace aclprof::report
