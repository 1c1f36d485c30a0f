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

int64_t Profile::OffsetNs(uint32_t capture, int64_t host_ns) const {
  int64_t origin_ns = INT64_MAX;
  for (const Capture& other : captures) {
    if (other.readable)
      origin_ns = std::min(origin_ns, SteadyUnixNs(other.info, other.info.start_ns));
  }
  return ElapsedNs(origin_ns, SteadyUnixNs(captures[capture].info, host_ns));
}

}  // namespace aclprof::report
