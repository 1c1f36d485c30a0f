#include "ascend/join/host/hccl_ranges.h"

#include <map>

#include "ascend/join/stream.h"

namespace aclprof {
namespace {

struct HcclTask {
  const Track* track;
  const Timed<reporter::HcclTaskInfo>* record;
  bool range_is_reported;
};

struct GraphCollective {
  Range launch;
  bool launch_is_reported = false;
  std::vector<HcclTask> tasks;
};

// The launch of the collective that this track belongs to, if its end is known.
std::optional<GraphCollective> CollectiveAround(const Track& track, Timeline& timeline) {
  if (const Range* launch = Enclosing(timeline.launches, track.time)) {
    return GraphCollective{*launch, true};
  }
  const auto nodes = timeline.nodes.From(track.time);
  if (nodes.empty() || nodes[0].is.kind != reporter::NodeKind::kHccl) return std::nullopt;
  return GraphCollective{{.begin = track.time, .end = nodes[0].time, .item = nodes[0].is.name}};
}

// By the end of the launch.
std::map<uint64_t, GraphCollective> FindGraphCollectives(Timeline& timeline) {
  std::map<uint64_t, GraphCollective> found;
  const std::span<const Track> tracks = timeline.graph_tracks.items();
  for (size_t i = 0; i < tracks.size(); ++i) {
    const auto records = timeline.hccl_tasks.From(tracks[i].time);
    if (records.empty()) break;
    const uint64_t time = records[0].time;
    if (i + 1 < tracks.size() && tracks[i + 1].time <= time) continue;
    const Range* range = Enclosing(timeline.hccl_ranges, time);
    if (range != nullptr && !range->Contains(tracks[i].time)) continue;  // It is another track's.
    const std::optional<GraphCollective> around = CollectiveAround(tracks[i], timeline);
    if (!around || time > around->launch.end) continue;
    found.try_emplace(around->launch.end, *around)
        .first->second.tasks.push_back({&tracks[i], records.data(), range != nullptr});
  }
  return found;
}

}  // namespace

void InferHcclRanges(const Context& context, Timeline& timeline) {
  for (const auto& [end, collective] : FindGraphCollectives(timeline)) {
    const std::vector<HcclTask>& tasks = collective.tasks;
    if (!collective.launch_is_reported) {
      // Outside a captured graph the launch is the graph engine's, and is still to come.
      const auto captured = [&](const HcclTask& task) {
        return task.track->stream->WasCaptured(context.ReportNs(task.track->time));
      };
      if (std::none_of(tasks.begin(), tasks.end(), captured)) continue;
      timeline.launches.Push(collective.launch);
    }
    // Only a range says which stream is the main one. It runs the lowest plane.
    const HcclTask& main = *std::min_element(tasks.begin(), tasks.end(), [](auto& a, auto& b) {
      return a.record->is.plane < b.record->is.plane;
    });
    for (const auto& [track, record, range_is_reported] : tasks) {
      if (range_is_reported) continue;
      const bool on_main = track->stream == main.track->stream;
      timeline.hccl_ranges.Push(
          Range{.begin = track->time,
                .end = record->time,
                .item = record->is.name,
                .type = on_main ? reporter::kHcclMainStream : reporter::kHcclOtherStream,
                .level = kLevelHccl});
    }
  }
  timeline.Sort();
}

}  // namespace aclprof
