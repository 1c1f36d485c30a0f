#include "runtime/features/capture/step_bounds.h"

#include <algorithm>
#include <numeric>

#include "base/clock.h"

namespace aclprof {
namespace {

// After the last step: for its counters to be read, and for a better kind of step to show up.
constexpr int64_t kMinWaitNs = 200 * kMillisecond;
// A device that has ended no task for this long has none left of that step.
constexpr int64_t kQuietNs = kSecond;
constexpr int64_t kMaxWaitNs = 10 * kSecond;

}  // namespace

StepBounds::StepBounds(const std::string& step_range, uint64_t skip, uint64_t record,
                       std::function<void()> on_skipped)
    : Listener({.steps = true, .step_range = NamePatterns(step_range)}),
      skip_(skip),
      last_(record == 0 || record > UINT64_MAX - skip ? UINT64_MAX : skip + record),
      on_skipped_(std::move(on_skipped)) {}

void StepBounds::OnTask(const Task& task) {
  task_in_pass_ = true;
  latest_launch_ns_ = std::max(latest_launch_ns_, task.launch.host_ns);
}

// The window's edges lie halfway between starts, because a reader maps clocks a little differently.
void StepBounds::OnStep(const Step& step) {
  if (step.source != source_) {
    source_ = step.source;
    lanes_.clear();
    reached_ns_.reset();
  }
  Lane& lane = lanes_[step.device];
  const uint64_t before = lane.count++;
  const int64_t between = std::midpoint(lane.last_start_ns, step.start_ns);
  lane.last_start_ns = step.start_ns;
  if (lane.count == skip_) on_skipped_();
  if (before == skip_ && skip_ != 0) lane.window.from_ns = between;
  if (before == last_) lane.window.to_ns = between;
  if (lane.count == last_) {
    lane.window.to_ns = std::midpoint(step.start_ns, step.end_ns);
    reached_ns_ = reached_ns_.value_or(HostNs());
    last_end_ns_ = step.end_ns;
  }
}

bool StepBounds::WorkHasArrived(int64_t read_ns) const {
  if (Step::IsMarkedOnDevice(source_)) {
    return std::all_of(lanes_.begin(), lanes_.end(),
                       [&](const auto& lane) { return lane.second.count >= last_; });
  }
  return !has_device_ || latest_launch_ns_ > last_end_ns_ ||
         read_ns - std::max(task_seen_ns_, *reached_ns_) >= kQuietNs;
}

void StepBounds::OnPass(int64_t read_ns, const LossCounts&) {
  if (std::exchange(task_in_pass_, false)) task_seen_ns_ = read_ns;
  if (!reached_ns_) return;
  const int64_t waited = read_ns - *reached_ns_;
  if (waited >= kMaxWaitNs || (waited >= kMinWaitNs && WorkHasArrived(read_ns))) {
    done_.store(true, std::memory_order_relaxed);
  }
}

std::optional<StepWindow> StepBounds::Window() const {
  std::optional<StepWindow> all;
  for (const auto& [device, lane] : lanes_) {
    if (lane.count <= skip_) continue;
    if (!all) all = lane.window;
    all->from_ns = std::min(all->from_ns, lane.window.from_ns);
    all->to_ns = std::max(all->to_ns, lane.window.to_ns);
    all->skipped = skip_;
  }
  return all;
}

}  // namespace aclprof
