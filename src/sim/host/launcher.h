// Gives the tasks of one stream their ids, and reports each as CANN's producers would.
#pragma once

#include <deque>

#include "sim/device/work.h"
#include "sim/host/host_device.h"

namespace aclprof::sim {

// Who launches a task, which decides what is reported about it.
struct Origin {
  enum Kind { kEager, kGraphEngine, kCapture };
  Kind kind = kEager;
  uint32_t model = kNoModel;
};

class Launcher {
 public:
  // Flips are appended to `pending`, ahead of the task that needed them.
  Launcher(HostDevice& device, uint16_t stream, uint32_t first_task, std::vector<Work>& pending)
      : device_(device), own_{stream, first_task}, pending_(pending) {}

  uint16_t stream() const { return own_.stream; }
  bool has_wrapped() const { return wrapped_; }

  // Takes the further streams that a collective needs. Call it before Describe().
  absl::Status Prepare(const Task& task);

  Launch Describe(const TaskRef& task, Origin origin, Reporter& reporter);

  // An operator's outputs are held until the next operator has been launched, or until this.
  void ReleaseMemory(Reporter& reporter);

  // Reports the end of this stream and of its collectives' streams, and returns their ids.
  std::vector<uint16_t> Destroy(Reporter& reporter);

 private:
  struct Counter {
    uint16_t stream;
    uint32_t next = 0;
    uint16_t flips = 0;
    bool by_aicpu = false;
  };

  void Reserve(Counter& counter, size_t ids, Reporter& reporter);
  void Flip(const Counter& counter, uint16_t task, uint16_t number, Reporter& reporter);
  TaskId Take(Counter& counter);
  bool has_serials() const { return device_.settings().chip.facts->has_serials(); }
  Counter& PlaneOf(const Collective& plan, uint32_t plane);

  void Track(const Counter& counter, TaskId id, const TaskType& type, const Task* task,
             uint32_t model, Reporter& reporter);
  void ReportTask(const Launch& launch, Origin origin, Reporter& reporter);
  void ReportDetails(const Task& task, uint64_t time, Reporter& reporter);
  void ReportMemory(uint64_t name, int64_t bytes, uint64_t time, Reporter& reporter);

  Launch DescribeCollective(const TaskRef& task, Origin origin, Reporter& reporter);
  void ReportSubtasks(const Launch& launch, Reporter& reporter);
  void ReportParts(const Launch& launch, Reporter& reporter);

  HostDevice& device_;
  Counter own_;
  std::vector<Counter> planes_;        // From plane 1; plane 0 is this stream.
  std::vector<Counter> aicpu_planes_;  // From plane 0.
  std::vector<Work>& pending_;
  bool wrapped_ = false;
  reporter::OperatorMemory held_{};
  uint64_t allocations_ = 0;
};

}  // namespace aclprof::sim
