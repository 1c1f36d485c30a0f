#include "sim/host/launcher.h"

#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

constexpr uint64_t kTracks = reporter::kSwitchTaskTracks;
constexpr uint64_t kLevel0 = reporter::kSwitchTaskTimeL0;
constexpr uint64_t kLevel1 = reporter::kSwitchTaskTimeL1;
constexpr uint64_t kMemory = reporter::kSwitchTaskMemory;
constexpr uint64_t kRuntimeApi = reporter::kSwitchRuntimeApi;
constexpr uint64_t kAboutTasks = kTracks | kLevel0 | kLevel1 | kMemory | kRuntimeApi;

constexpr uint64_t kMemoryBase = 0x12C0'0000'0000;
constexpr uint64_t kReserveGranule = 2 << 20;

struct UnknownRecord {
  static constexpr uint32_t kLevel = kLevelRuntime, kType = 899;
  uint64_t noise = UINT64_MAX;
};

// Long enough to fall on a tick of its own, between the tasks of two batches.
const TaskRef& FlipTask() {
  static const TaskRef& task = *new TaskRef(new Task{task_type::kFlip, "", 60, 60});
  return task;
}

const RangeType* RuntimeCallFor(const Task& task) {
  if (task.is_operator) return &range_type::kRtLaunch;
  if (task.Is(task_type::kCopy)) return &range_type::kRtCopyAsync;
  return task.Is(task_type::kExecute) ? &range_type::kRtExecute : nullptr;
}

// HCCL holds a graph's ranges back until STOP.
void HcclRange(uint32_t type, uint64_t begin, uint64_t end, uint64_t item, Reporter& reporter) {
  reporter.With({reporter.style().flag, kAtStop},
                [&] { reporter.Range(kLevel0, kLevelHccl, type, begin, end, item); });
}

}  // namespace

// ---- Ids ----

absl::Status Launcher::Prepare(const Task& task) {
  const Collective* plan = task.collective.get();
  if (plan == nullptr) return absl::OkStatus();
  if (plan->devices[plan->rank] != device_.id()) {
    return absl::InvalidArgumentError("the collective was made for another device");
  }
  if (plan->mode == Collective::Mode::kSubtasks) return absl::OkStatus();
  const bool by_aicpu = plan->mode == Collective::Mode::kOnAicpu;
  std::vector<Counter>& planes = by_aicpu ? aicpu_planes_ : planes_;
  while (planes.size() + (by_aicpu ? 0 : 1) < plan->planes) {
    ASSIGN_OR_RETURN(const uint16_t stream, device_.TakeStreamId());
    planes.push_back({.stream = stream, .by_aicpu = by_aicpu});
  }
  return absl::OkStatus();
}

Launcher::Counter& Launcher::PlaneOf(const Collective& plan, uint32_t plane) {
  if (plan.mode == Collective::Mode::kOnAicpu) return aicpu_planes_[plane];
  return plane == 0 ? own_ : planes_[plane - 1];
}

// Wraps now if the ids would run out, so that no flip falls inside a collective.
void Launcher::Reserve(Counter& counter, size_t ids, Reporter& reporter) {
  if (counter.next + ids - 1 <= wire::kLastTaskId || has_serials()) return;
  wrapped_ = true;
  counter.next = 0;
  counter.flips = (counter.flips + 1) % wire::kDestroyFlip;
  if (reporter.Wants(kTracks)) Flip(counter, counter.next++, counter.flips, reporter);
}

void Launcher::Flip(const Counter& counter, uint16_t task, uint16_t number, Reporter& reporter) {
  const TaskId id{counter.stream, task};
  if (!counter.by_aicpu) {
    reporter.Now();
    Track({.stream = counter.stream, .flips = number}, id, task_type::kFlip, nullptr, 0, reporter);
  }
  pending_.push_back({{FlipTask(), id, nullptr, number, 0, 0, counter.by_aicpu}});
}

TaskId Launcher::Take(Counter& counter) {
  if (!has_serials()) return {counter.stream, static_cast<uint16_t>(counter.next++)};
  const uint32_t serial = device_.TakeSerial();
  return {counter.stream, static_cast<uint16_t>(serial), static_cast<uint16_t>(serial >> 16)};
}

std::vector<uint16_t> Launcher::Destroy(Reporter& reporter) {
  ReleaseMemory(reporter);
  std::vector<Counter> all = {own_};
  all.insert(all.end(), planes_.begin(), planes_.end());
  all.insert(all.end(), aicpu_planes_.begin(), aicpu_planes_.end());
  std::vector<uint16_t> streams;
  for (const Counter& counter : all) {
    if (reporter.Wants(kTracks)) Flip(counter, wire::kDestroyFlip, wire::kDestroyFlip, reporter);
    streams.push_back(counter.stream);
  }
  return streams;
}

// ---- Tasks ----

Launch Launcher::Describe(const TaskRef& task, Origin origin, Reporter& reporter) {
  if (task->collective != nullptr) return DescribeCollective(task, origin, reporter);
  Reserve(own_, 1, reporter);
  Launch launch{.task = task, .id = Take(own_), .model = origin.model, .tag = task->tag};
  if (reporter.WantsAny(kAboutTasks)) ReportTask(launch, origin, reporter);
  return launch;
}

// `task` gives a kernel's details, or a copy's.
void Launcher::Track(const Counter& counter, TaskId id, const TaskType& type, const Task* task,
                     uint32_t model, Reporter& reporter) {
  const RangeType* call = reporter.Wants(kRuntimeApi) && task ? RuntimeCallFor(*task) : nullptr;
  const uint64_t begin = call != nullptr ? reporter.Next() : 0;
  const uint64_t time = reporter.Next();
  reporter::TaskTrack track{static_cast<uint16_t>(device_.id()), id.stream, id.task,
                            static_cast<uint16_t>(counter.flips | id.high), type.track};
  if (type.track == reporter::kTrackModelExecute) {
    track.blocks = model;  // The model's id lies where a kernel has these two.
    track.argument_bytes = model >> 16;
  } else if (task != nullptr) {
    track.kernel_name = task->kernel_name;
    track.blocks = task->node.block_dim;
    track.mix_ratio = task->node.block_dim >> 16;
  }
  reporter.Compact(kTracks, time, track);
  if (has_serials()) {
    reporter.Compact(kTracks, time,
                     reporter::SerialTaskTrack{track.device, 0, id.stream, id.serial(), type.track,
                                               track.kernel_name});
  }
  if (device_.settings().faults.unknown_records) reporter.Compact(kTracks, time, UnknownRecord{});
  if (call == nullptr) return;
  if (task->Is(task_type::kCopy)) reporter.Compact(kRuntimeApi, time, task->copy);
  reporter.Range(kRuntimeApi, call->level, call->type, begin, reporter.Now(), 0);
}

// In one piece, since what it costs a launch is mostly instructions that have left the cache.
[[gnu::flatten]] void Launcher::ReportTask(const Launch& launch, Origin origin,
                                           Reporter& reporter) {
  const Task& task = *launch.task;
  const uint64_t begin = reporter.Now();
  Track(own_, launch.id, task.type, &task, origin.model, reporter);
  if (task.node.name == 0) return;
  const uint64_t end = reporter.Now();
  Reporter::Style style = reporter.style();
  // An operator library reports as it launches, and does not know that it is being captured.
  if (origin.kind == Origin::kCapture) style = {.occasions = kAtBuild};
  if (task.generated) style.flag = 0;
  reporter.With(style, [&] {
    reporter.Range(kLevel0, kLevelNode, reporter::kNodeLaunch, begin, end, task.node.name);
    if (task.is_operator) ReportDetails(task, end, reporter);
  });
}

void Launcher::ReportDetails(const Task& task, uint64_t time, Reporter& reporter) {
  reporter.Compact(kLevel1, time, task.node);
  for (const auto& tensors : task.tensors) reporter.Additional(kLevel1, time, tensors);
  for (const auto& fusion : task.fusion) {
    reporter.With({reporter.style().flag, kAtBuild},
                  [&] { reporter.Additional(kLevel1, time, fusion); });
  }
  if (task.mixed() && task.Is(task_type::kFftsPlus)) {
    reporter.Additional(kLevel0, time, reporter::ContextIds{.name = task.node.name, .count = 1});
  }
  if (task.output_bytes != 0 && reporter.Wants(kMemory)) {
    ReportMemory(task.node.name, task.output_bytes, time, reporter);
  }
}

// ---- Memory ----

// Allocates `bytes`, if any, and then releases what was held before.
[[gnu::noinline]] void Launcher::ReportMemory(uint64_t name, int64_t bytes, uint64_t time,
                                              Reporter& reporter) {
  const uint64_t address = kMemoryBase + (uint64_t{own_.stream} << 48) + (allocations_++ % 2 << 40);
  const reporter::OperatorMemory fresh{.address = address, .bytes = bytes, .name = name};
  reporter::OperatorMemory released = std::exchange(held_, fresh);
  released.bytes = -released.bytes;
  for (reporter::OperatorMemory change : {fresh, released}) {
    if (change.bytes == 0) continue;
    change.device = device_.user_id();
    change.total_allocated = device_.Allocate(change.bytes);
    change.total_reserved = (change.total_allocated / kReserveGranule + 1) * kReserveGranule;
    reporter.Additional(kMemory, time, change);
  }
}

void Launcher::ReleaseMemory(Reporter& reporter) {
  if (held_.bytes != 0) ReportMemory(0, 0, reporter.Now(), reporter);
}

// ---- Collectives ----

Launch Launcher::DescribeCollective(const TaskRef& task, Origin origin, Reporter& reporter) {
  const Collective& plan = *task->collective;
  Launch launch{.task = task};
  if (plan.mode != Collective::Mode::kTasks) {
    Reserve(own_, 1, reporter);
    launch.id = Take(own_);
  }
  if (plan.mode != Collective::Mode::kSubtasks) {
    for (uint32_t plane = 0; plane < plan.planes; ++plane) {
      Reserve(PlaneOf(plan, plane), plan.parts.size(), reporter);
    }
    std::vector<TaskId> ids;
    for (const Collective::Part& part : plan.parts) {
      ids.push_back(Take(PlaneOf(plan, part.info.plane)));
    }
    launch.part_ids = std::make_shared<const std::vector<TaskId>>(std::move(ids));
  }
  if (!reporter.WantsAny(kAboutTasks)) return launch;

  const uint64_t begin = reporter.Now();
  if (plan.mode == Collective::Mode::kOnAicpu) {
    Track(own_, launch.id, task->type, task.get(), origin.model, reporter);
  } else {
    plan.mode == Collective::Mode::kSubtasks ? ReportSubtasks(launch, reporter)
                                             : ReportParts(launch, reporter);
  }
  const uint64_t end = reporter.Now();
  // In the graph engine's graphs the launch is the engine's. HCCL's own needs the ACL ranges'
  // switch.
  const bool by_engine = origin.kind == Origin::kGraphEngine;
  const uint64_t needs = by_engine ? 0 : reporter::kSwitchAclApi;
  reporter.With({reporter.style().flag, by_engine ? reporter.style().occasions : kAtStop}, [&] {
    reporter.Range(needs | kLevel0, kLevelNode, reporter::kNodeLaunch, begin, end, task->node.name);
  });
  ReportDetails(*task, end, reporter);
  if (plan.mode != Collective::Mode::kOnAicpu) reporter.Compact(needs | kLevel0, end, plan.info);
  return launch;
}

void Launcher::ReportSubtasks(const Launch& launch, Reporter& reporter) {
  const Task& task = *launch.task;
  const std::vector<Collective::Part>& parts = task.collective->parts;
  const uint64_t begin = reporter.Next();
  Track(own_, launch.id, task.type, nullptr, 0, reporter);
  const uint64_t end = reporter.Now();
  HcclRange(reporter::kHcclMainStream, begin, end, task.node.name, reporter);
  const auto last = static_cast<uint32_t>(parts.size() - 1);
  reporter.Additional(kLevel0, end, reporter::ContextIds{.count = 2, .ids = {0, last}}, kLevelHccl);
  // These have flag 0 even in eager mode.
  reporter.With({.flag = 0}, [&] {
    for (const Collective::Part& part : parts) reporter.Additional(kLevel1, end, part.info);
  });
}

// A range around each task at level 1, and one around them all at level 0. A tape cannot know the
// level, so it always has the first.
void Launcher::ReportParts(const Launch& launch, Reporter& reporter) {
  const Collective& plan = *launch.task->collective;
  const bool detailed = reporter.Wants(kLevel1);
  const uint64_t first = reporter.Next();
  for (size_t i = 0; i < plan.parts.size(); ++i) {
    const Collective::Part& part = plan.parts[i];
    const uint64_t begin = reporter.Next();
    Track(PlaneOf(plan, part.info.plane), (*launch.part_ids)[i], part.type, nullptr, 0, reporter);
    if (!detailed) continue;
    const uint64_t end = reporter.Next();
    const uint32_t type =
        part.info.plane == 0 ? reporter::kHcclMainStream : reporter::kHcclOtherStream;
    HcclRange(type, begin, end, part.info.name, reporter);
    reporter.Additional(kLevel1, end, part.info);
  }
  if (detailed) return;
  HcclRange(reporter::kHcclMainStream, first, reporter.Next(), launch.task->node.name, reporter);
}

}  // namespace aclprof::sim
