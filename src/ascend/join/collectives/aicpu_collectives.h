#pragma once

#include <deque>

#include "ascend/join/collectives/collectives.h"
#include "ascend/join/host/describer.h"
#include "ascend/join/id_mode.h"
#include "ascend/join/stream.h"

namespace aclprof {

// Collectives that a kernel on the AI CPU expands into tasks, MC2 among them. The host reports only
// that kernel. The device reports which collective it is, the tasks, and the first and last of
// them.
class AicpuCollectives {
 public:
  AicpuCollectives(Context& context, Describer& describer, DeviceOutput& output,
                   const IdModeNotice& id_mode)
      : context_(context), describer_(describer), output_(output), id_mode_(id_mode) {}

  // By the vendor's naming convention.
  static bool IsKernelName(std::string_view name) {
    return name.ends_with("AicpuKernel") || name.ends_with("Aicpu");
  }

  void OnRecord(const wire::AicpuCollective& record);
  void OnRecord(const wire::AicpuCollectiveEdge& record);

  // Finished tasks: an AI CPU kernel, and one that such a kernel made.
  void AddKernel(const Task& task);
  void AddTask(const DeviceMadeTask& task);

  // Gives those that are complete or have waited long enough. Returns the earliest start of the
  // rest.
  int64_t Release(int64_t busy_since_ns);

  bool empty() const { return kernels_.empty(); }
  size_t unclaimed() const { return tasks_.size(); }

 private:
  static constexpr size_t kMaxKernels = 1 << 12;
  static constexpr size_t kMaxTasks = 1 << 16;

  struct Kernel {
    Task task;
    WaitClock::Time since;
    OperatorRef op = task.op;
  };
  struct Report {  // Of one run of one kernel.
    std::optional<wire::AicpuCollective> op;
    std::optional<wire::TaskIds> first;
    std::optional<wire::TaskIds> last;
  };
  using Reports = std::deque<Report>;
  static int64_t StartOf(const DeviceMadeTask& made) { return made.task.start_ns; }

  Reports& ReportsOf(uint32_t stream, uint32_t task);
  // The report that still lacks `field`.
  template <typename Field>
  Field& Vacant(uint32_t stream, uint32_t task, Field Report::*field);
  const CollectiveTask* FindTask(std::optional<wire::TaskIds> ids, int64_t from_ns);
  void ClaimTasks(const Task& kernel, const Report& report, Collective& collective);
  void Give(const Task& kernel, const Report& report);

  Context& context_;
  Describer& describer_;
  DeviceOutput& output_;
  const IdModeNotice& id_mode_;
  std::deque<Kernel> kernels_;
  SortedQueue<DeviceMadeTask, &StartOf> tasks_;
  int64_t first_kernel_ns_ = INT64_MAX;  // Tasks before it are of a kernel that the log missed.
  CountedMap<std::pair<uint32_t, uint16_t>, Reports> reports_;  // By the kernel's ids.
};

}  // namespace aclprof
