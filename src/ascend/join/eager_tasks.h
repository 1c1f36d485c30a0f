#pragma once

#include <optional>

#include "analysis/queue.h"
#include "ascend/join/host/host_task.h"

namespace aclprof {

// The tasks launched on one stream that the device has yet to report.
//
// Ids have 16 bits and start over, and either side can lose records. Both sides keep their order
// though, so each counts its own laps from the ids it sees, and the two are matched by that count.
// Flips and launch times come in only to choose between laps once the device has lost its place.
class EagerTasks {
 public:
  // Past this many, the oldest count as tasks_never_seen.
  static constexpr size_t kMaxQueued = 1 << 19;

  // What the device says about one execution.
  struct Sighting {
    uint16_t id;
    int64_t latest_launch_ns;  // It cannot have been launched after this.
    uint32_t flips;            // On the device, before it.
  };

  // For each track as it arrives: gives its HostTask::number.
  int64_t Number(uint16_t id, uint64_t time, uint32_t thread);
  // The stream was destroyed, and its id may be given to another.
  void Restart(uint64_t time);

  void Add(HostTask&& task) { tasks_.Push(std::move(task)); }
  void Sort() { tasks_.Sort(); }

  // Null if there is none. Valid until the next change.
  HostTask* Find(const Sighting& sighting);
  HostTask* At(int64_t number);
  // Whether the one thread that feeds this stream has gone on to later tasks.
  bool Passed(uint16_t id);
  // For an id that has no task: whether it comes before every task so far, or just after them.
  bool IsBeforeFirst(uint16_t id) const;
  bool IsAfterLast(uint16_t id) const;
  bool has_matched() const { return cursor_.has_value(); }
  // The device has reported `id`, which was task `number` if that is known.
  void MoveTo(uint16_t id, std::optional<int64_t> number);

  Queue<HostTask>& queue() { return tasks_; }
  uint32_t batch() const {
    return static_cast<uint32_t>(std::max<int64_t>(cursor_.value_or(0), 0) >> 16);
  }

 private:
  // The most ids that a device can pass over without having lost records.
  static constexpr uint16_t kMaxStep = 64;

  struct Position {
    int64_t number = 0;
    uint64_t time = 0;
    uint32_t thread = 0;
  };

  HostTask* FirstCandidate(uint16_t id, bool jumped);

  SortedQueue<HostTask, &HostTask::number> tasks_;

  std::optional<Position> latest_;  // Of the host's tracks.
  Position before_restart_;
  uint64_t restart_time_ = 0;
  int64_t first_batch_ = 0;  // Of the stream that now has this id.
  bool shared_ = false;      // Several threads have launched on it.

  std::optional<int64_t> cursor_;  // The number of the task that the device reported last.
};

}  // namespace aclprof
