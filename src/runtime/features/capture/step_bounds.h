#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "analysis/analysis.h"
#include "hal/backend.h"
#include "records/forwarding_sink.h"

namespace aclprof {

// Counts a capture's steps as its records pass, to skip some and record the next few. Records run
// ahead of and behind their steps, so the capture holds more than those; window() says which count.
class StepBounds : public ForwardingSink {
 public:
  // A `record` of 0 is no limit. `on_skipped` is called, maybe again, when skipping is over.
  StepBounds(const CaptureInfo& info, uint64_t skip, uint64_t record,
             std::function<void()> on_skipped);

  void OnDevice(const DeviceInfo& device) override;
  void OnProgress(int64_t host_ns) override;

  // Whether the last step and its work have been recorded. Any thread.
  bool done() const { return done_.load(std::memory_order_relaxed); }

  // After the last record. Nothing if no step came after those to skip.
  std::optional<StepWindow> Finish();

 private:
  struct Lane {  // The steps of one device, or of the host.
    uint64_t count = 0;
    int64_t last_start_ns = 0;
    StepWindow window;
  };

  struct Events : EventSink {
    explicit Events(StepBounds& owner) : bounds(owner) {}
    void OnStep(const Step& step) override { bounds.Count(step); }
    void OnTask(const Task& task) override;
    StepBounds& bounds;
  };

  void Count(const Step& step);
  bool WorkIsIn() const;

  const uint64_t skip_;
  const uint64_t last_;  // The count at the last step to record.
  const std::function<void()> on_skipped_;
  Events events_{*this};
  Analysis analysis_{events_, GetBackend().decoder(), {.api_ranges = false, .user_ranges = false}};
  Step::Source source_ = Step::Source::kUserRange;
  std::map<uint32_t, Lane> lanes_;
  int64_t now_ns_ = 0;
  std::optional<int64_t> reached_ns_;  // When the last step was first seen.
  int64_t last_end_ns_ = 0;            // When it ended.
  bool has_device_ = false;
  int64_t task_seen_ns_ = 0;
  int64_t latest_launch_ns_ = 0;    // Of the tasks that have ended.
  std::atomic<bool> done_ = false;  // Relaxed: it publishes nothing.
};

}  // namespace aclprof
