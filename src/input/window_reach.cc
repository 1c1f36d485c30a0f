#include "input/window_reach.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

// For the records of one moment to be read, and for the join to find its place in each stream.
constexpr int64_t kRunUpNs = 100 * kMillisecond;

}  // namespace

void WindowReach::OnTask(const Task& task) {
  // A task without its launch holds its device back, and another device would end steps without it.
  needs_all_ |= std::exchange(busy_device_, task.device).value_or(task.device) != task.device;
  if (task.start_ns > selection_.end_ns) {
    Passed& passed = devices_[task.device];
    const bool was_passed = passed.task && passed.step;
    passed = {true, passed.step || task.step.id == 0};
    if (passed.step && !was_passed) Update();
  } else if (task.end_ns >= selection_.begin_ns) {
    // A graph's tasks are described once, but the call that ran the graph can be missing.
    const Launch& launch = task.launch.in_graph ? task.trigger : task.launch;
    needs_all_ |= launch.thread == 0;
    earliest_ns_ = std::min(earliest_ns_, launch.host_ns);
    if (launch.thread != 0)
      longest_lag_ns_ = std::max(longest_lag_ns_, task.start_ns - launch.host_ns);
  }
}

void WindowReach::OnStep(const Step& step) {
  if (step.end_ns >= selection_.begin_ns && step.start_ns <= selection_.end_ns)
    earliest_ns_ = std::min(earliest_ns_, step.start_ns);
  if (step.device == kNoDevice || step.end_ns <= selection_.end_ns) return;
  devices_[step.device].step = true;
  Update();
}

void WindowReach::Update() {
  const auto is_past = [](const auto& device) { return device.second.task && device.second.step; };
  if (std::ranges::all_of(devices_, is_past)) passed_.store(true, std::memory_order_relaxed);
}

int64_t WindowReach::NeededFromNs() const {
  if (needs_all_) return INT64_MIN;
  return std::min(earliest_ns_, selection_.begin_ns) - longest_lag_ns_ - kRunUpNs;
}

absl::Status NarrowReading(Source& source, Selection& selection) {
  // Otherwise the trial would cost more than it saves.
  constexpr int64_t kLeastBeforeNs = 2 * kSecond;
  constexpr int64_t kLongestWindowNs = 4 * kSecond;
  if (source.records() == nullptr || !source.records()->can_skip_tasks() ||
      selection.begin_ns < source.info().start_ns + kLeastBeforeNs ||
      selection.end_ns - kLongestWindowNs > selection.begin_ns) {
    return absl::OkStatus();
  }
  selection.tasks_from_ns = selection.begin_ns - kRunUpNs;
  WindowReach reach(selection);
  RETURN_IF_ERROR(
      source.Analyze(reach,
                     {.ordered = true,
                      .api_ranges = false,
                      .user_ranges = false,
                      .step_range = selection.step_range},
                     {.begin_ns = selection.begin_ns,
                      .end_ns = selection.end_ns,
                      .on_progress = [&](double) { return !reach.has_passed(); },
                      .wants_tasks = [&](int64_t to_ns) { return reach.WantsTasks(to_ns); }}));
  selection.tasks_from_ns = reach.NeededFromNs();
  return absl::OkStatus();
}

}  // namespace aclprof
