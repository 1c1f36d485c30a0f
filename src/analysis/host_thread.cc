#include "analysis/host_thread.h"

#include "analysis/host_match.h"

namespace aclprof {
namespace {

bool IsKernel(const Track& track) {
  return track.type->role == TrackType::Role::kKernel || track.type->role == TrackType::Role::kFfts;
}

// The device is running a graph whose description has not come in good time.
bool IsStarved(Stream& stream, const Patience& patience) {
  const Queue<Execution>& ended = stream.executions.ended();
  return !ended.empty() && patience.Waited(ended.front().since, Patience::kLong);
}

}  // namespace

void HostThread::AddStack(int64_t host_ns, uint64_t stack) {
  takes_stacks_ = true;
  stacks_.Push(StackStamp{host_ns, stack});
}

void HostThread::Run() {
  eager_.Sort();
  graph_.Sort();
  AttachStacks();
  PlaceEagerTracks();
  ForgetOldRecords();
  if (graph_.size() + loads_.size() != 0) PlaceGraphTracks();
}

// A stamp follows its launch's end. Comparing it with the launches' middles leaves the most room
// for the difference between the two clocks.
void HostThread::AttachStacks() {
  const std::span<Range> launches = eager_.launches.items();
  for (const StackStamp& stamp : stacks_.items()) {
    const auto next = std::partition_point(launches.begin(), launches.end(), [&](const Range& r) {
      return context_.ReportNs(r.begin + (r.end - r.begin) / 2) <= stamp.host_ns;
    });
    if (next != launches.begin()) std::prev(next)->stack = stamp.stack;
  }
  stacks_.Clear();
}

void HostThread::PlaceEagerTracks() {
  size_t held = eager_.tracks.size();
  eager_.tracks.PopWhile([&](const Track& track) {
    const Nest nest = eager_.NestOf(track);
    if (!CanPlace(track, nest) && held <= kMaxEagerRecords) return false;
    --held;
    if (IsKernel(track)) launches_bare_kernels_ = nest.launch == nullptr;
    if (nest.hccl != nullptr && nest.launch != nullptr) BorrowHcclTasks(*nest.launch);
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
  if (nest.launch != nullptr && eager_.latest > nest.launch->end) return true;
  const Patience& patience = context_.patience;
  if (patience.Waited(track.since, Patience::kLong)) return true;
  if (nest.launch == nullptr) return CanPlaceWithoutLaunch(track, nest);
  if (takes_stacks_ && nest.launch->stack == 0 && !patience.Waited(track.since, Patience::kBrief)) {
    return false;
  }
  if (context_.options.ordered)
    return patience.Waited(track.since, Patience::kShort) &&
           describer_.LooksComplete(track, nest, eager_, false);
  return describer_.LooksComplete(track, nest, eager_, false) ||
         (!nest.nodes.empty() && patience.Waited(track.since, Patience::kShort));
}

bool HostThread::CanPlaceWithoutLaunch(const Track& track, const Nest& nest) {
  // HCCL reports a task's range before its next task, so this many show that there is none.
  constexpr size_t kEnoughLaterTracks = 64;
  if (nest.hccl != nullptr) return false;
  if (!eager_.launches.empty() && eager_.launches.back().begin > track.time) return true;
  const bool may_be_launched =
      IsKernel(track) ? !launches_bare_kernels_
                      : context_.options.ordered && track.type->role < TrackType::Role::kControl;
  if (!may_be_launched) return context_.patience.Waited(track.since, Patience::kBrief);
  return !IsKernel(track) && eager_.hccl_ranges.empty() &&
         &eager_.tracks.back() - &track >= static_cast<std::ptrdiff_t>(kEnoughLaterTracks) &&
         context_.patience.Waited(track.since, Patience::kShort);
}

// HCCL reports the subtasks of an FFTS+ task as persistent even when the task is not.
void HostThread::BorrowHcclTasks(const Range& launch) {
  const auto records = graph_.hccl_tasks.Between(launch.begin, launch.end);
  if (records.empty()) return;
  for (const auto& record : records) eager_.hccl_tasks.Push(record);
  eager_.hccl_tasks.Sort();
  graph_.hccl_tasks.Erase(records);
}

void HostThread::ForgetOldRecords() {
  const uint64_t unplaced = eager_.tracks.empty() ? UINT64_MAX : eager_.tracks.front().time;
  eager_.TrimLaunches(std::min(unplaced, eager_.latest));
  // What no track has needed for a while belongs to none.
  const Patience::Time age = context_.patience.now() - checkpoint_since_;
  if (age < 2 * Patience::kLong && eager_.size() + executes_.size() < kMaxEagerRecords) return;
  const uint64_t horizon = eager_.tracks.empty() ? checkpoint_ + 1 : std::min(checkpoint_, placed_);
  eager_.Trim(horizon);
  executes_.Trim(horizon);
  checkpoint_ = newest_;
  checkpoint_since_ = context_.patience.now();
}

// The runtime reports a graph's tracks, and the graph engine everything else, at times of their
// own. So a track waits for the end of its model's load for as long as no execution needs it.
void HostThread::PlaceGraphTracks() {
  const Patience& patience = context_.patience;
  const bool quiet = patience.Waited(graph_since_, Patience::kBrief) && !loads_.open();
  const bool full = graph_.size() > kMaxGraphRecords;
  const bool starved = std::any_of(graph_streams_.begin(), graph_streams_.end(),
                                   [&](Stream* stream) { return IsStarved(*stream, patience); });
  if (graph_changed_ || starved || full) {
    graph_changed_ = !quiet || patience.flushing();
    std::vector<Track> left;
    for (const Track& track : graph_.tracks.items()) {
      Stream& stream = *track.stream;
      const Nest nest = graph_.NestOf(track);
      const bool described = nest.launch != nullptr || stream.captured_model.has_value();
      if (!(loads_.EndedAround(track.time) != nullptr || (quiet && described) || full ||
            IsStarved(stream, patience))) {
        left.push_back(track);
        continue;
      }
      --stream.unplaced_graph;
      const int64_t reported_ns = context_.ReportNs(track.time);
      if (stream.graph.Has(static_cast<uint16_t>(track.number), reported_ns)) continue;
      stream.graph.Add(Describe(track, nest, true), reported_ns);
    }
    graph_.tracks.Clear();
    graph_streams_.clear();
    for (const Track& track : left) {
      graph_.tracks.Push(track);
      graph_streams_.push_back(track.stream);
    }
    std::sort(graph_streams_.begin(), graph_streams_.end());
    graph_streams_.erase(std::unique(graph_streams_.begin(), graph_streams_.end()),
                         graph_streams_.end());
  }
  if (full || (!loads_.open() && patience.now() - graph_since_ > Patience::kDeviceLag)) {
    graph_.Trim(UINT64_MAX);
    loads_.Trim(UINT64_MAX);
  }
}

HostTask HostThread::Describe(const Track& track, const Nest& nest, bool in_graph) {
  HostTask task{.number = track.number, .launch = {.thread = id_, .in_graph = in_graph}};
  task.model = (in_graph ? loads_ : executes_).ModelAt(track.time);
  describer_.Describe(track, nest, in_graph ? graph_ : eager_, task);
  if (!in_graph) placed_ = track.time;
  return task;
}

}  // namespace aclprof
