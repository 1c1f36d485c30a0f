#include "report/advice/device_recorder.h"

#include <algorithm>

#include "records/names.h"

namespace aclprof::report {
namespace {

// A queued task starts within this time of the one before it.
constexpr int64_t kMostDispatchNs = 5'000;
// A task that was launched this shortly before the device fell idle still keeps it waiting.
constexpr int64_t kLaunchLatencyNs = 10'000;
// How far before a device's first work, or after its last, a step can reach.
constexpr int64_t kBeyondStepsNs = 3'600'000'000'000;
constexpr uint64_t kCollectiveStream = uint64_t{1} << 32;

}  // namespace

DeviceRecorder::DeviceRecorder(Profile& profile, uint32_t capture, bool only_steps)
    : profile_(profile), capture_(capture), only_steps_(only_steps) {
  profile.shapes.StartCapture();
}

DeviceRecorder::Device& DeviceRecorder::DeviceOf(uint32_t id) {
  Device& device = devices_[id];
  device.log.device = id;
  return device;
}

ActivityId DeviceRecorder::IdOf(Device& device, const Activity& activity) {
  const auto [entry, added] = device.ids.try_emplace(activity, device.ids.size());
  if (added) device.log.activities.push_back(activity);
  return entry->second;
}

ActivityId DeviceRecorder::IdOfOperator(Device& device, ShapeId shape, uint32_t mhz) {
  if (shape >= device.latest_ids.size()) device.latest_ids.resize(shape + 1, kUnset);
  ActivityId& id = device.latest_ids[shape];
  if (id == kUnset || device.log.activities[id].mhz != mhz)
    id = IdOf(device, {Activity::Kind::kOperator, shape, mhz});
  return id;
}

// The usual time takes a small step towards that of each run that is not slow, and so settles at
// their median.
double DeviceRecorder::ExcessNs(Device& device, ActivityId activity, double ns) {
  constexpr double kStep = 1.0 / 64;
  constexpr double kLeastExcessNs = 20'000;
  if (activity >= device.usual_ns.size()) device.usual_ns.resize(activity + 1);
  double& usual_ns = device.usual_ns[activity];
  // The first runs can be the slow ones.
  if (usual_ns == 0 || usual_ns > DeviceLog::kSlowFactor * ns)
    usual_ns = usual_ns == 0 ? ns : (usual_ns + ns) / 2;
  const bool slow = ns >= DeviceLog::kSlowFactor * usual_ns && ns - usual_ns >= kLeastExcessNs;
  const double excess_ns = slow ? ns - usual_ns : 0;
  usual_ns = slow ? usual_ns : std::clamp(ns, usual_ns * (1 - kStep), usual_ns * (1 + kStep));
  return excess_ns;
}

void DeviceRecorder::OnTask(const Task& task) {
  if (task.communicates || (only_steps_ && task.step.id == 0)) return;
  Device& device = DeviceOf(task.device);
  Work work{
      0, task.stream, task.start_ns, task.end_ns, task.trigger, task.step.id, task.launch.in_graph};
  if (task.op != nullptr) {
    const ShapeId id = profile_.shapes.IdOf(*task.op, profile_.costs);
    profile_.shapes.AddRun(id, task.duration_ns);
    // An operator on the CPU has no true start, and no rule is about it.
    if (task.op->kind == OperatorKind::kHostCpu) return;
    const Shape& shape = profile_.shapes[id];
    work.activity = IdOfOperator(device, id, device.clock.MhzOf(task, shape));
    device.log.most_blocks = std::max(device.log.most_blocks, shape.blocks);
    if (shape.footprint) work.excess_ns = ExcessNs(device, work.activity, task.duration_ns);
    work.in_graph |= task.op->is_static;
    work.fusable = task.duration_ns < DeviceLog::kSmallOperatorNs && !IsOnCube(shape.formula) &&
                   shape.kind != OperatorKind::kAiCpu;
  } else if (task.host_type == "MEMCPY_ASYNC") {
    work.activity = IdOf(device, {Activity::Kind::kCopy});
  } else {
    return;
  }
  Add(device, work);
}

void DeviceRecorder::OnCollective(const Collective& collective) {
  if (only_steps_ && collective.step.id == 0) return;
  Device& device = DeviceOf(collective.device);
  device.log.is_stage |= collective.is_receive() || collective.name.starts_with("hcom_send") ||
                         collective.name.starts_with("hcom_batchSendRecv");
  const double bytes =
      static_cast<double>(collective.count) * HcclDataTypeBytes(collective.data_type);
  const bool small = bytes > 0 && bytes <= Activity::kSmallCollectiveBytes;
  const Activity activity{
      .kind = small ? Activity::Kind::kSmallCollective : Activity::Kind::kCollective,
      .id = profile_.costs.IdOf(CostKind::kCollective, OrUnnamed(collective.name)),
      .group = collective.group};
  Add(device, {IdOf(device, activity), kCollectiveStream, collective.start_ns, collective.end_ns,
               collective.trigger, collective.step.id, collective.launch.in_graph,
               /*fusable=*/false, BreakDown(collective).blocked_ns});
}

void DeviceRecorder::OnStep(const Step& step) {
  if (step.device == kNoDevice) return;
  Device& device = DeviceOf(step.device);
  if (step.source < device.step_source) return;
  if (std::exchange(device.step_source, step.source) != step.source) device.log.steps = 0;
  const int64_t first_ns = step.start_ns + step.time.preparing_ns;
  const int64_t last_ns = first_ns + step.time.stage_ns() + step.time.bubble_ns;
  const int64_t from_ns = std::clamp(device.first_ns, first_ns, std::max(first_ns, last_ns));
  const int64_t seen_ns = std::max(std::min(device.busy_until_ns, last_ns), from_ns) - from_ns;
  device.log.steps += last_ns > first_ns ? 1.0 * seen_ns / (last_ns - first_ns) : 1;
  waits_.AddStep(step);
}

void DeviceRecorder::OnFinish(const LossCounts&) {
  for (auto& [id, device] : devices_) {
    DeviceLog& log = device.log;
    if (log.launches == 0) continue;
    log.capture = capture_;
    if (log.steps < 1) log.steps = 0;  // A part of a step does not tell what a whole one gains.
    log.cores = device.clock.Finish(log.activities, profile_.shapes);
    log.periods.Finish();
    const int64_t last_ns = device.busy_until_ns + device.launch.clock_offset_ns;
    waits_.AddGap(id, {last_ns, last_ns + kBeyondStepsNs, last_ns + kBeyondStepsNs,
                       device.launch.thread, HostWaitMeter::Gap::kBeyondWork});
    log.waits = waits_.Finish(id);
    log.active_ns = static_cast<double>(ElapsedNs(device.first_ns, device.busy_until_ns)) -
                    log.waits.paused_ns + log.waits.beyond_work_ns;
    profile_.device_logs.push_back(std::move(log));
  }
}

DeviceRecorder::Lane& DeviceRecorder::LaneOf(Device& device, uint64_t stream, int64_t start_ns) {
  constexpr uint64_t kMaxLanes = 16;
  std::vector<Lane>& lanes = device.streams[stream];
  for (Lane& lane : lanes) {
    if (lane.end_ns <= start_ns) return lane;
  }
  if (lanes.size() < kMaxLanes) lanes.push_back({stream * kMaxLanes + lanes.size()});
  return lanes.back();
}

// A fused kernel takes at least as long as the longest of its parts.
double DeviceRecorder::FusableNs(DeviceLog& log, Lane& lane, const Runs& run) {
  if (lane.small_count++ == 0) {
    lane.longest_small_ns = run.ns;
    lane.unclaimed_ns = 0;
    return 0;
  }
  lane.unclaimed_ns += run.dispatch_ns + std::min(run.ns, lane.longest_small_ns);
  lane.longest_small_ns = std::max(lane.longest_small_ns, run.ns);
  if (lane.small_count < DeviceLog::kShortestFusableRun) return 0;
  const bool is_new = lane.small_count == DeviceLog::kShortestFusableRun;
  log.fusable_runs += is_new ? 1 : 0;
  log.fusable_operators += is_new ? lane.small_count : 1;
  return std::exchange(lane.unclaimed_ns, 0);
}

// Returns whether the device was idle before this work because the host had not launched it.
bool DeviceRecorder::AddHostWait(Device& device, const Work& work) {
  using Gap = HostWaitMeter::Gap;
  const bool is_first = device.log.launches == 0;
  const int64_t idle_ns = is_first ? work.start_ns - kBeyondStepsNs : device.busy_until_ns;
  if (work.start_ns <= idle_ns) return false;
  const Gap::Place place = is_first                   ? Gap::kBeyondWork
                           : work.step != device.step ? Gap::kAtEdgeOfStep
                           : work.step != 0           ? Gap::kInStep
                                                      : Gap::kOutsideSteps;
  const int64_t offset_ns = work.trigger.clock_offset_ns;
  const bool knows_launch = work.trigger.thread != 0;
  const bool waited = knows_launch ? work.trigger.host_ns - offset_ns > idle_ns - kLaunchLatencyNs
                                   : work.start_ns - idle_ns > kMostDispatchNs &&
                                         !(work.in_graph && place == Gap::kInStep);
  if (!waited) return false;
  const int64_t end_ns = work.start_ns + offset_ns;
  waits_.AddGap(device.log.device,
                {idle_ns + offset_ns, knows_launch ? work.trigger.host_ns : end_ns, end_ns,
                 work.trigger.thread, place});
  return true;
}

void DeviceRecorder::Add(Device& device, const Work& work) {
  DeviceLog& log = device.log;
  const bool waited = AddHostWait(device, work);
  Lane& lane = LaneOf(device, work.stream, work.start_ns);
  Runs run{.count = 1,
           .ns = static_cast<double>(ElapsedNs(work.start_ns, work.end_ns)),
           .excess_ns = work.excess_ns,
           .blocked_ns = work.blocked_ns};
  const int64_t free_ns =
      work.start_ns >= device.busy_until_ns ? device.busy_until_ns : lane.end_ns;
  if (!waited && free_ns != INT64_MIN) {
    run.dispatch_ns = static_cast<double>(
        std::clamp<int64_t>(ElapsedNs(free_ns, work.start_ns), 0, kMostDispatchNs));
  }
  // Where the device waits for launches, it is the host's time that fusing would save.
  const bool follows =
      !waited && lane.end_ns >= work.start_ns - 2 * kMostDispatchNs && work.step == device.step;
  if (!work.fusable || !follows) lane.small_count = 0;
  if (work.fusable) run.fusable_ns = FusableNs(log, lane, run);
  log.periods.Add(work.activity, lane.id, work.start_ns, work.end_ns, run);

  if (log.launches++ == 0) device.first_ns = work.start_ns;
  log.knows_launches |= work.trigger.thread != 0;
  lane.end_ns = std::max(lane.end_ns, work.end_ns);
  device.busy_until_ns = std::max(device.busy_until_ns, work.end_ns);
  device.step = work.step;
  device.launch = work.trigger;
}

}  // namespace aclprof::report
