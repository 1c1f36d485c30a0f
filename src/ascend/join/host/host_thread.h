#pragma once

#include "ascend/join/host/describer.h"
#include "ascend/join/host/model_calls.h"
#include "ascend/join/stream.h"

namespace aclprof {

// Holds one thread's reports, and hands each task track to its stream once it can be described.
//
// A launch is reported when it ends, after its tracks, and its details can come later still.
// Nothing marks the last of them, so a track is placed when the thread has moved on, when what has
// come looks complete, or when it has waited long enough.
//
// Only a track's flag says whether its task is part of a graph. The other records join by time, and
// their flags are at most a reason to keep them longer.
class HostThread {
 public:
  HostThread(uint32_t id, Context& context, Describer& describer)
      : id_(id), context_(context), describer_(describer) {}

  // Where to put a record of this time, unless it is a track or a launch.
  Timeline& TimelineFor(bool persistent, uint64_t time) {
    newest_ = std::max(newest_, time);
    if (time <= timeline_.graphs_until || (persistent && loads_.open())) KeepForGraph(time);
    return timeline_;
  }
  void AddTrack(bool persistent, const Track& track);
  void AddLaunch(bool persistent, const Range& launch);
  // A graph is being described, with records up to this time.
  void KeepForGraph(uint64_t time);

  ModelCalls& executes() { return executes_; }
  ModelCalls& loads() { return loads_; }
  void AddStack(int64_t host_ns, uint64_t stack);

  void Run();
  // Nothing is held, so Run has nothing to do until the next record.
  bool idle() const {
    return timeline_.size() + executes_.size() + loads_.size() + stacks_.size() == 0;
  }
  bool in_model_call() const { return executes_.open() || loads_.open(); }

  bool active = false;  // In the list of threads to run.

 private:
  // Past this many, tracks are placed with what there is, and older records are forgotten.
  static constexpr size_t kMaxEagerRecords = 1 << 15;
  static constexpr size_t kMaxGraphRecords = 1 << 21;
  static constexpr size_t kMaxLiveGraphRecords = 1 << 13;

  struct StackStamp {
    int64_t host_ns;
    uint64_t stack;
  };

  void AttachStacks();
  void PlaceEagerTracks();
  bool CanPlace(const Track& track, const Nest& nest);
  bool CanPlaceWithoutLaunch(const Track& track, const Nest& nest);
  void ForgetOldRecords();
  void RunGraphs();
  void ForgetPlacedGraphs();
  void PlaceGraphTracks(bool starved, bool all);
  HostTask Describe(const Track& track, const Nest& nest, bool in_graph);

  uint32_t id_;
  Context& context_;
  Describer& describer_;
  ModelCalls executes_;
  ModelCalls loads_;
  Queue<StackStamp> stacks_;
  bool takes_stacks_ = false;
  bool launches_bare_kernels_ = false;  // The last kernel had no launch around it.

  Timeline timeline_;
  uint64_t placed_ = 0;  // The time of the eager track that was placed last.
  uint64_t newest_ = 0;
  uint64_t checkpoint_ = 0;  // What `newest_` was at `checkpoint_since_`.
  WaitClock::Time checkpoint_since_ = 0;

  uint64_t placed_graph_ = 0;  // The time of the latest track of a graph that has been placed.
  WaitClock::Time graph_since_ = 0;
  bool graph_changed_ = false;
  CountedSet<Stream*> graph_streams_;  // Those with graph tracks left.
};

}  // namespace aclprof
