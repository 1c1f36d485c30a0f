#pragma once

#include <map>
#include <memory>
#include <vector>

#include "analysis/steps/device_output.h"
#include "ascend/join/host/host_task.h"

namespace aclprof {

// Puts a collective's tasks in order, and sets its span, unless it has one, and their bandwidths.
// False if it has no span: no task of its main stream was seen.
bool CompleteCollective(Collective& collective);

// Gathers the tasks of the collectives that the host launched on one device, as they finish.
//
// HCCL reports the ranges of a graph's collectives only when profiling stops. Until then each is
// built from HCCL's task records and its node record, and the stream of its lowest plane is taken
// as the main one. A task that comes after its collective was given, or whose main stream or AI CPU
// kernel was lost, stays a task and counts as tasks_without_collective.
class Collectives {
 public:
  Collectives(Context& context, DeviceOutput& output) : context_(context), output_(output) {}

  // A task, or a subtask, of the track that `parts` describes.
  void Add(const TaskParts& parts, const CollectiveTask& task);
  // A subtask whose end was logged after that of its track. It never starts a run.
  void AddLate(const TaskParts& parts, const CollectiveTask& task);
  // That track has ended.
  void EndTrack(const TaskParts& parts, int64_t start_ns, int64_t end_ns, bool subtasks_left);

  // Gives the collectives that are complete or have waited long enough, and returns the earliest
  // start among the rest. `busy_since_ns` is the earliest start of a task that is still to come.
  int64_t Release(int64_t busy_since_ns);

  bool empty() const { return runs_.empty(); }

 private:
  static constexpr size_t kMaxRuns = 1 << 12;
  static constexpr size_t kMaxTasks = 1 << 20;  // Of one run.

  struct Run {
    std::shared_ptr<HostCollective> host;
    Collective collective;
    std::vector<bool> ended;  // By track.
    uint32_t tracks_ended = 0;
    uint32_t main_tracks_ended = 0;
    bool subtasks_left = false;  // A track ended before all its subtasks had.
    int64_t start_ns = 0;        // Over all its streams.
    int64_t end_ns = 0;
    WaitClock::Time since = 0;

    bool HasEnded(uint32_t track) const { return track < ended.size() && ended[track]; }
  };

  Run& RunOf(const TaskParts& parts, int64_t start_ns, int64_t end_ns);
  Run& Extend(const TaskParts& parts, int64_t start_ns, int64_t end_ns);
  bool IsOver(const Run& run, int64_t busy_since_ns) const;

  Context& context_;
  DeviceOutput& output_;
  uint64_t next_run_ = 0;
  std::map<uint64_t, Run> runs_;  // In order of their first task.
  CountedMap<const HostCollective*, std::vector<Run*>> runs_of_;
};

}  // namespace aclprof
