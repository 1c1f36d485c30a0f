#include "ascend/join/host/host_thread.h"

#include "ascend/join/host/hccl_ranges.h"
#include "ascend/join/host_match.h"

namespace aclprof {
namespace {

bool IsKernel(const Track& track) {
  return track.type->role == TrackType::Role::kKernel || track.type->role == TrackType::Role::kFfts;
}

// The device is running a graph whose description has not come in good time.
bool IsStarved(Stream& stream, const WaitClock& waits) {
  const Queue<Execution>& ended = stream.executions.ended();
  return !ended.empty() && waits.Waited(ended.front().since, WaitClock::kLong);
}

}  // namespace

void HostThread::KeepForGraph(uint64_t time) {
  timeline_.graphs_until = std::max(timeline_.graphs_until, time);
  graph_since_ = context_.waits.now();
  graph_changed_ = true;
}

void HostThread::AddTrack(bool persistent, const Track& track) {
  newest_ = std::max(newest_, track.time);
  if (persistent) {
    KeepForGraph(track.time);
    graph_streams_.insert(track.stream);
    timeline_.graph_tracks.Push(track);
  } else {
    timeline_.latest = std::max(timeline_.latest, track.time);
    timeline_.tracks.Push(track);
  }
}

void HostThread::AddLaunch(bool persistent, const Range& launch) {
  // A graph's track is in it, or may yet come.
  if (launch.Contains(timeline_.graphs_until) ||
      (persistent && !launch.Contains(timeline_.latest))) {
    KeepForGraph(launch.end);
  }
  // Persistent records can overtake the others, so they do not show how far the thread has come.
  if (!persistent) timeline_.latest = std::max(timeline_.latest, launch.begin);
  TimelineFor(persistent, launch.end).launches.Push(launch);
}

void HostThread::AddStack(int64_t host_ns, uint64_t stack) {
  takes_stacks_ = true;
  stacks_.Push(StackStamp{host_ns, stack});
}

void HostThread::Run() {
  timeline_.Sort();
  AttachStacks();
  PlaceEagerTracks();
  ForgetOldRecords();
  if (timeline_.graphs_until != 0 || !timeline_.graph_tracks.empty()) RunGraphs();
}

// A stamp follows its launch's end. Comparing it with the launches' middles leaves the most room
// for the difference between the two clocks.
void HostThread::AttachStacks() {
  const std::span<Range> launches = timeline_.launches.items();
  for (const StackStamp& stamp : stacks_.items()) {
    const auto next = std::partition_point(launches.begin(), launches.end(), [&](const Range& r) {
      return context_.ReportNs(r.begin + (r.end - r.begin) / 2) <= stamp.host_ns;
    });
    if (next != launches.begin()) std::prev(next)->stack = stamp.stack;
  }
  stacks_.Pop(stacks_.size());
}

void HostThread::PlaceEagerTracks() {
  size_t held = timeline_.tracks.size();
  timeline_.tracks.PopWhile([&](const Track& track) {
    const Nest nest = timeline_.NestOf(track);
    if (!CanPlace(track, nest) && held <= kMaxEagerRecords) return false;
    --held;
    if (IsKernel(track) && nest.hccl == nullptr) launches_bare_kernels_ = nest.launch == nullptr;
    Stream& stream = *track.stream;
    --stream.unplaced_eager;
    stream.eager.Add(Describe(track, nest, false));
    if (stream.eager.queue().size() > EagerTasks::kMaxQueued) {
      stream.eager.Sort();
      DropUnseenTasks(context_, stream, 1);
    }
    return true;
  });
}

bool HostThread::CanPlace(const Track& track, const Nest& nest) {
  // The tracks of one launch go together, so that a collective never seems to have fewer.
  if (nest.launch != nullptr &&
      (timeline_.latest > nest.launch->end || nest.launch->Contains(placed_))) {
    return true;
  }
  const WaitClock& waits = context_.waits;
  if (waits.Waited(track.since, WaitClock::kLong)) return true;
  if (nest.launch == nullptr) return CanPlaceWithoutLaunch(track, nest);
  if (takes_stacks_ && nest.launch->stack == 0 && !waits.Waited(track.since, WaitClock::kBrief)) {
    return false;
  }
  // Live, either sign is enough. An export is in no hurry, and asks for both.
  const bool waited = waits.Waited(track.since, WaitClock::kShort);
  if (context_.options.ordered)
    return waited && describer_.LooksComplete(track, nest, timeline_, false);
  return (waited && !nest.nodes.empty()) || describer_.LooksComplete(track, nest, timeline_, false);
}

bool HostThread::CanPlaceWithoutLaunch(const Track& track, const Nest& nest) {
  // HCCL reports a task's range before its next task, so this many show that there is none.
  constexpr std::ptrdiff_t kEnoughLaterTracks = 64;
  const auto waited = [&](WaitClock::Time wait) {
    return context_.waits.Waited(track.since, wait);
  };
  const bool ordered = context_.options.ordered;
  if (!timeline_.launches.empty() && timeline_.launches.back().begin > track.time) {
    // HCCL's launches can nest, and are not reported at all without the ACL ranges.
    return nest.hccl == nullptr || !ordered || waited(WaitClock::kShort);
  }
  if (nest.hccl != nullptr) return false;
  if (IsKernel(track))
    return launches_bare_kernels_ && waited(ordered ? WaitClock::kShort : WaitClock::kBrief);
  if (!ordered || track.type->role >= TrackType::Role::kControl) return waited(WaitClock::kBrief);
  return timeline_.hccl_ranges.empty() && &timeline_.tracks.back() - &track >= kEnoughLaterTracks &&
         waited(WaitClock::kShort);
}

void HostThread::ForgetOldRecords() {
  const uint64_t unplaced = timeline_.tracks.empty() ? UINT64_MAX : timeline_.tracks.front().time;
  timeline_.TrimLaunches(std::min(unplaced, timeline_.latest));
  // What no track has needed for a while belongs to none.
  const WaitClock::Time age = context_.waits.now() - checkpoint_since_;
  if (age < 2 * WaitClock::kLong && timeline_.EagerSize() + executes_.size() < kMaxEagerRecords) {
    return;
  }
  const uint64_t horizon =
      timeline_.tracks.empty() ? checkpoint_ + 1 : std::min(checkpoint_, placed_);
  timeline_.Trim(horizon);
  executes_.Trim(horizon);
  checkpoint_ = newest_;
  checkpoint_since_ = context_.waits.now();
}

// A graph cannot run before it is built, so the later its tracks are placed, the more is known.
// They do not wait behind their thread's later work though, as collectives are numbered in order.
void HostThread::RunGraphs() {
  const WaitClock& waits = context_.waits;
  const auto any_stream = [&](auto test) {
    return std::any_of(graph_streams_.begin(), graph_streams_.end(), test);
  };
  const bool full = timeline_.size() > kMaxGraphRecords;
  const bool expired = !loads_.open() && waits.now() - graph_since_ > WaitClock::kDeviceLag;
  const bool piled_up = context_.options.forgets && timeline_.size() > kMaxLiveGraphRecords;
  const bool due = expired || piled_up || timeline_.latest > timeline_.graphs_until ||
                   any_stream([](Stream* stream) { return !stream->executions.ended().empty(); });
  const bool starved = any_stream([&](Stream* stream) { return IsStarved(*stream, waits); });
  if ((graph_changed_ && due) || starved || full) PlaceGraphTracks(starved, full);
  if (full || expired) {
    timeline_.graphs_until = 0;
    loads_.Trim(UINT64_MAX);
  } else if (piled_up) {
    ForgetPlacedGraphs();
  }
}

// A thread that loads one model after another never lets its graphs' records expire.
void HostThread::ForgetPlacedGraphs() {
  uint64_t until = placed_graph_;
  for (Tracks* tracks : {&timeline_.tracks, &timeline_.graph_tracks}) {
    if (!tracks->empty()) until = std::min(until, tracks->front().time);
  }
  const uint64_t graphs_until = std::exchange(timeline_.graphs_until, 0);
  timeline_.TrimLaunches(until);
  timeline_.graphs_until = graphs_until;
  loads_.Trim(until);
}

// The runtime reports a graph's tracks, and the graph engine everything else, at times of their
// own. So a track waits for the end of its model's load for as long as no execution needs it.
void HostThread::PlaceGraphTracks(bool starved, bool all) {
  const WaitClock& waits = context_.waits;
  const bool quiet = waits.Waited(graph_since_, WaitClock::kBrief);
  graph_changed_ = !quiet || waits.flushing();
  graph_streams_.clear();
  // A thread that builds one graph after another is never quiet.
  const bool settled = quiet || starved || all;
  if (settled || loads_.size() != 0) InferHcclRanges(context_, timeline_);
  timeline_.graph_tracks.EraseIf([&](const Track& track) {
    Stream& stream = *track.stream;
    const Nest nest = timeline_.NestOf(track);
    const int64_t reported_ns = context_.ReportNs(track.time);
    const bool captured = stream.WasCaptured(reported_ns);
    const bool described = loads_.EndedAround(track.time) != nullptr ||
                           (settled && !loads_.open() && (nest.launch != nullptr || captured));
    if (!described && !all && !IsStarved(stream, waits)) {
      graph_streams_.insert(&stream);
      return false;
    }
    --stream.unplaced_graph;
    placed_graph_ = std::max(placed_graph_, track.time);
    if (!stream.graph.Has(static_cast<uint32_t>(track.number), reported_ns)) {
      stream.graph.Add(Describe(track, nest, true), reported_ns);
    }
    return true;
  });
}

HostTask HostThread::Describe(const Track& track, const Nest& nest, bool in_graph) {
  HostTask task{.number = track.number, .launch = {.thread = id_, .in_graph = in_graph}};
  task.model = (in_graph ? loads_ : executes_).ModelAt(track.time);
  describer_.Describe(track, nest, timeline_, task);
  if (!in_graph) placed_ = track.time;
  return task;
}

}  // namespace aclprof
