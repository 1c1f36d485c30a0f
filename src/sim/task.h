// A task as the host reports it and the device runs it. Its records are built once, when it is
// compiled, and it never changes afterwards.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ascend/layout/reporter.h"
#include "sim/clock.h"

namespace aclprof::sim {

// The scheduler's view of a task.
enum class Sqe : uint8_t {
  kCube = 0,
  kAicpu = 1,
  kVector = 2,
  kPlaceholder = 3,
  kEventRecord = 4,
  kEventWait = 5,
  kNotifyRecord = 6,
  kNotifyWait = 7,
  kSdma = 11,
  kDvpp = 12,
  kDsa = 15,
};

// One kind of task: to the runtime, which registers its name, and to the scheduler.
struct TaskType {
  uint32_t track;
  Sqe sqe;
  const char* name;
};

namespace task_type {
inline constexpr TaskType kCube{reporter::kTrackAicore, Sqe::kCube, "KERNEL_AICORE"};
inline constexpr TaskType kVector{reporter::kTrackAivec, Sqe::kVector, "KERNEL_AIVEC"};
inline constexpr TaskType kAicpu{reporter::kTrackAicpu, Sqe::kAicpu, "KERNEL_AICPU"};
inline constexpr TaskType kFftsPlus{reporter::kTrackFftsPlus, Sqe::kCube, "FFTS_PLUS"};
inline constexpr TaskType kMixCube{reporter::kTrackMixAic, Sqe::kCube, "KERNEL_MIX_AIC"};
inline constexpr TaskType kMixVector{reporter::kTrackMixAiv, Sqe::kVector, "KERNEL_MIX_AIV"};
inline constexpr TaskType kDsa{reporter::kTrackStarsCommon, Sqe::kDsa, "STARS_COMMON"};
inline constexpr TaskType kDvpp{reporter::kTrackStarsCommon, Sqe::kDvpp, "STARS_COMMON"};
inline constexpr TaskType kCopy{reporter::kTrackMemcpy, Sqe::kSdma, "MEMCPY_ASYNC"};
inline constexpr TaskType kEventRecord{2, Sqe::kEventRecord, "EVENT_RECORD"};
inline constexpr TaskType kEventWait{3, Sqe::kEventWait, "EVENT_WAIT"};
inline constexpr TaskType kExecute{reporter::kTrackModelExecute, Sqe::kPlaceholder,
                                   "MODEL_EXECUTE"};
inline constexpr TaskType kNotifyWait{14, Sqe::kNotifyWait, "NOTIFY_WAIT"};
inline constexpr TaskType kNotifyRecord{15, Sqe::kNotifyRecord, "NOTIFY_RECORD"};
inline constexpr TaskType kStreamSwitch{18, Sqe::kPlaceholder, "STREAM_SWITCH"};
inline constexpr TaskType kStreamActive{19, Sqe::kPlaceholder, "STREAM_ACTIVE"};
inline constexpr TaskType kLabelSet{20, Sqe::kPlaceholder, "LABEL_SET"};
inline constexpr TaskType kLabelSwitch{21, Sqe::kPlaceholder, "LABEL_SWITCH"};
inline constexpr TaskType kLabelGoto{22, Sqe::kPlaceholder, "LABEL_GOTO"};
inline constexpr TaskType kMark{reporter::kTrackProfilerTrace, Sqe::kPlaceholder,
                                "PROFILER_TRACE_EX"};
inline constexpr TaskType kFlip{reporter::kTrackFlip, Sqe::kPlaceholder, "FLIP_TASK"};

inline constexpr TaskType kAll[] = {kCube,         kVector,     kAicpu,        kFftsPlus,
                                    kDsa,          kCopy,       kEventRecord,  kEventWait,
                                    kExecute,      kNotifyWait, kNotifyRecord, kStreamSwitch,
                                    kStreamActive, kLabelSet,   kLabelSwitch,  kLabelGoto,
                                    kMark,         kFlip,       kMixCube,      kMixVector};
}  // namespace task_type

// What a kernel counts on one kind of core, over all its blocks.
struct Counts {
  uint32_t blocks = 0;
  uint64_t cycles = 0;
  bool overflow = false;
  std::vector<std::pair<uint32_t, uint64_t>> given;  // By event.

  // What the model gave for the event, or else an estimate.
  uint64_t Of(uint32_t event) const;
};

// The `index`-th of `parts` shares that add up to `total` exactly.
constexpr uint64_t Share(uint64_t total, uint64_t parts, uint64_t index) {
  return total / parts + (index < total % parts ? 1 : 0);
}

// How much of `total` is done by `time`, if it is spread evenly from `start` to `end`.
constexpr uint64_t ShareBy(uint64_t total, Nanos start, Nanos end, Nanos time) {
  if (time >= end) return total;
  if (time <= start) return 0;
  return static_cast<uint64_t>(static_cast<__int128>(total) * (time - start) / (end - start));
}

struct Collective {
  enum class Mode {
    kSubtasks,  // One FFTS+ task, with a context for each part.
    kTasks,     // A task for each part, and a stream for each plane.
    kOnAicpu,   // The same, but made and reported by an AI CPU kernel.
  };
  static constexpr int kNobody = -1;
  static constexpr int kOwnPlanes = -2;

  struct Part {
    TaskType type;
    Nanos duration;
    int awaits;  // A rank, or one of the constants above.
    reporter::HcclTaskInfo info;
  };

  Mode mode;
  uint32_t command;  // The collective, as HCCL's ranges number it.
  std::string group;
  std::vector<uint32_t> devices;  // Driver ids, by rank.
  uint32_t rank;
  uint32_t planes;
  std::vector<Part> parts;  // Each plane's in order. The first and the last are on plane 0.
  reporter::HcclOpInfo info;
};

struct Task {
  TaskType type;
  std::string label;  // For messages.
  Nanos idle = kMicrosecond;
  Nanos duration = kMicrosecond;
  Nanos compile = 0;  // On the host, at each eager launch.

  bool is_operator = false;
  bool generated = false;     // Its launcher reports with flag 0.
  reporter::NodeInfo node{};  // Only its name unless this is an operator; 0 if it has none.
  uint64_t kernel_name = 0;
  std::vector<reporter::TensorInfo> tensors;
  std::vector<reporter::FusionInfo> fusion;
  uint64_t input_bytes = 0;
  int64_t output_bytes = 0;

  Counts cube;
  Counts vector;
  Counts l2;

  reporter::MemcpyInfo copy{};
  std::unique_ptr<const Collective> collective;
  uint16_t tag = 0;
  bool ends_iteration = false;

  bool Is(const TaskType& other) const { return type.track == other.track; }
  bool on_cores() const { return cube.blocks != 0 || vector.blocks != 0; }
  bool mixed() const {
    return node.kind == reporter::NodeKind::kMixAic || node.kind == reporter::NodeKind::kMixAiv;
  }
  bool vector_leads() const {
    return node.kind == reporter::NodeKind::kAiVector || node.kind == reporter::NodeKind::kMixAiv;
  }
};

using TaskRef = std::shared_ptr<const Task>;

Task CopyTask(uint64_t bytes, uint16_t direction);

}  // namespace aclprof::sim
