#include "ascend/join/host/timeline.h"

namespace aclprof {

const Range* Enclosing(Ranges& ranges, uint64_t time) {
  // Ranges that end sooner but begin later are its children or its neighbours. Looking past only a
  // few keeps a track with no range around it cheap.
  constexpr size_t kMaxPassed = 8;
  const std::span<Range> later = ranges.From(time);
  for (const Range& range : later.first(std::min(later.size(), kMaxPassed))) {
    if (range.begin <= time) return &range;
  }
  return nullptr;
}

template <typename Self, typename Visit>
void Timeline::ForEachDetail(Self& self, Visit visit) {
  visit(self.hccl_ranges);
  visit(self.calls);
  visit(self.nodes);
  visit(self.tensors);
  visit(self.contexts);
  visit(self.hccl_ops);
  visit(self.hccl_tasks);
  visit(self.copies);
}

void Timeline::Sort() {
  tracks.Sort();
  graph_tracks.Sort();
  launches.Sort();
  ForEachDetail(*this, [](auto& queue) { queue.Sort(); });
}

Nest Timeline::NestOf(const Track& track) {
  Nest nest{.launch = Enclosing(launches, track.time)};
  if (!hccl_ranges.empty()) nest.hccl = Enclosing(hccl_ranges, track.time);
  if (nest.launch == nullptr) return nest;
  nest.nodes = nodes.Between(nest.launch->begin, nest.launch->end);
  nest.tensors = tensors.Between(nest.launch->begin, nest.launch->end);
  nest.contexts = contexts.Between(nest.launch->begin, nest.launch->end);
  return nest;
}

template <typename Records>
void Timeline::Forget(Records& records, uint64_t time) const {
  if (graphs_until == 0) {
    records.PopBelow(time);
  } else if (time > graphs_until) {
    records.Erase(records.Between(graphs_until + 1, time - 1));
  }
}

void Timeline::TrimLaunches(uint64_t time) {
  const size_t ended = launches.size() - launches.From(time).size();
  if (ended != 0) Trim(launches[ended - 1].end);
  Forget(launches, time);
}

void Timeline::Trim(uint64_t time) {
  Forget(launches, time);
  ForEachDetail(*this, [&](auto& queue) { Forget(queue, time); });
}

size_t Timeline::size() const {
  size_t total = tracks.size() + graph_tracks.size() + launches.size();
  ForEachDetail(*this, [&](const auto& queue) { total += queue.size(); });
  return total;
}

size_t Timeline::EagerSize() {
  if (graphs_until == 0) return size() - graph_tracks.size();
  size_t total = tracks.size() + launches.From(graphs_until).size();
  ForEachDetail(*this, [&](auto& queue) { total += queue.From(graphs_until).size(); });
  return total;
}

}  // namespace aclprof
