// One thread's reports, whatever their flags, kept until the task tracks among them are placed.
//
// Nothing links a track to its operator but time:
//
//   model  |------------------------- execute -------------------------|
//   node       |------ launch ------|      |---------- launch ---------|
//   HCCL                            ^         |- main -|  |- other -|  ^
//   track             *             |             *            *       |
//                         node info, tensors                  node info, op info
#pragma once

#include <span>

#include "analysis/queue.h"
#include "analysis/wait_clock.h"
#include "ascend/join/host/host_task.h"

namespace aclprof {

struct Stream;

// Times in this file are the reporter's own, in which a difference of 1 has meaning.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t item = 0;
  uint64_t connection = 0;
  uint64_t stack = 0;
  uint32_t type = 0;
  uint16_t level = 0;

  bool Contains(uint64_t time) const { return begin <= time && time <= end; }
};
using Ranges = SortedQueue<Range, &Range::end>;

// The innermost of `ranges` around `time`, or null.
const Range* Enclosing(Ranges& ranges, uint64_t time);

template <typename Payload>
struct Timed {
  uint64_t time;
  Payload is;
};
template <typename Payload>
using Details = SortedQueue<Timed<Payload>, &Timed<Payload>::time>;

struct Track {
  uint64_t time;
  int64_t number;  // As in HostTask.
  Stream* stream;
  const TrackType* type;
  uint64_t kernel_name;
  uint32_t block_dim;  // 0 if the runtime is too old to say.
  WaitClock::Time since;
};

using Tracks = SortedQueue<Track, &Track::time>;

// Everything around one track. It points into the Timeline.
struct Nest {
  const Range* launch = nullptr;
  const Range* hccl = nullptr;
  std::span<const Timed<reporter::NodeInfo>> nodes;
  std::span<const Timed<reporter::TensorInfo>> tensors;
  std::span<const Timed<reporter::ContextIds>> contexts;
};

struct Timeline {
  void Sort();
  Nest NestOf(const Track& track);
  // Forgets the launches that ended before `time`, and what lay inside them.
  void TrimLaunches(uint64_t time);
  // Forgets everything before `time` but tracks. Both spare what is up to `graphs_until`.
  void Trim(uint64_t time);
  size_t size() const;
  // Without what is kept for graphs.
  size_t EagerSize();

  Tracks tracks;
  Tracks graph_tracks;
  Ranges launches;
  Ranges hccl_ranges;
  Ranges calls;  // Of ACL and the runtime.
  Details<reporter::NodeInfo> nodes;
  Details<reporter::TensorInfo> tensors;
  Details<reporter::ContextIds> contexts;
  Details<reporter::HcclOpInfo> hccl_ops;
  Details<reporter::HcclTaskInfo> hccl_tasks;
  Details<reporter::MemcpyInfo> copies;

  uint64_t latest = 0;  // The time of the latest eager track, or the beginning of a later launch.
  // Records up to this time may describe a graph. Those come in any order, and can be far older
  // than the rest. 0 if there are none.
  uint64_t graphs_until = 0;

  // The collective whose tracks are being placed, and where its launch begins.
  std::shared_ptr<HostCollective> collective;
  uint64_t collective_begin = 0;

 private:
  template <typename Records>
  void Forget(Records& records, uint64_t time) const;
  template <typename Self, typename Visit>
  static void ForEachDetail(Self& self, Visit visit);
};

}  // namespace aclprof
