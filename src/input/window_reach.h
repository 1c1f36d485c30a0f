// How much around a time window must be decoded. A launch can come seconds before its task, and a
// task or a step can last for seconds, but in a busy capture they seldom do.
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "input/event_router.h"
#include "input/source.h"

namespace aclprof {

// Watches an ordered analysis, and asks the reader for tasks until the window's have all come.
class WindowReach final : public EventSink {
 public:
  explicit WindowReach(const Selection& selection) : selection_(selection) {}

  // For ReadOptions. These two can be asked on another thread than the events come on.
  bool has_passed() const { return passed_.load(std::memory_order_relaxed); }
  bool WantsTasks(int64_t to_ns) const {
    return to_ns >= selection_.tasks_from_ns && !has_passed();
  }
  // After the analysis: what `tasks_from_ns` must be for the window's tasks and steps to be whole.
  int64_t NeededFromNs() const;

  void OnDevice(const DeviceInfo& device) override { devices_[device.id]; }
  void OnTask(const Task& task) override;
  void OnStep(const Step& step) override;
  // Collectives are numbered by counting, which must start as early as it can.
  void OnCollective(const Collective&) override { needs_all_ = true; }

 private:
  struct Passed {  // Whether such a thing has been given from beyond the window.
    bool task = false;
    bool step = false;
  };

  void Update();

  const Selection& selection_;
  std::map<uint32_t, Passed> devices_;
  std::atomic<bool> passed_ = false;  // Relaxed: a stale value only means more reading.
  int64_t earliest_ns_ = INT64_MAX;   // Of the steps and the launches that the window needs.
  int64_t longest_lag_ns_ = 0;
  std::optional<uint32_t> busy_device_;
  bool needs_all_ = false;
};

// Tries a short window with little before it, and sets `selection.tasks_from_ns` by what it finds.
absl::Status NarrowReading(Source& source, Selection& selection);

}  // namespace aclprof
