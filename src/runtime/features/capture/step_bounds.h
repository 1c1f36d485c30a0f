#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "runtime/engine/listener.h"

namespace aclprof {

// Counts a capture's steps as they end, to skip some and record the next few. Records run
// ahead of and behind their steps, so the capture holds more than those; Window says which count.
class StepBounds : public Listener {
 public:
  // A `record` of 0 is no limit. `on_skipped` is called, maybe again, when skipping is over.
  StepBounds(const std::string& step_range, uint64_t skip, uint64_t record,
             std::function<void()> on_skipped);

  // Whether the last step and its work have been recorded. Any thread.
  bool done() const { return done_.load(std::memory_order_relaxed); }

  // After it has left. Nothing if no step came after those to skip.
  std::optional<StepWindow> Window() const;

 private:
  struct Lane {  // The steps of one device, or of the host.
    uint64_t count = 0;
    int64_t last_start_ns = 0;
    StepWindow window;
  };

  void OnDevice(const DeviceInfo&) override { has_device_ = true; }
  void OnTask(const Task& task) override;
  void OnStep(const Step& step) override;
  void OnPass(int64_t read_ns, const LossCounts&) override;
  bool WorkHasArrived(int64_t read_ns) const;

  const uint64_t skip_;
  const uint64_t last_;  // The count at the last step to record.
  const std::function<void()> on_skipped_;
  Step::Source source_ = Step::Source::kUserRange;
  std::map<uint32_t, Lane> lanes_;
  std::optional<int64_t> reached_ns_;  // When the last step was first seen.
  int64_t last_end_ns_ = 0;            // When it ended.
  bool has_device_ = false;
  bool task_in_pass_ = false;
  int64_t task_seen_ns_ = 0;
  int64_t latest_launch_ns_ = 0;    // Of the tasks that have ended.
  std::atomic<bool> done_ = false;  // Relaxed: it publishes nothing.
};

}  // namespace aclprof
