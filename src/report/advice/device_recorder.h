#pragma once

#include <map>

#include "report/advice/core_clock.h"
#include "report/profile.h"

namespace aclprof::report {

// Adds one capture's shapes and device logs to a profile.
class DeviceRecorder final : public EventSink {
 public:
  // With `only_steps`, work outside the steps is left out.
  DeviceRecorder(Profile& profile, uint32_t capture, bool only_steps);

  void OnDevice(const DeviceInfo& device) override { DeviceOf(device.id).clock.Describe(device); }
  void OnFrequency(const FrequencyChange& change) override {
    DeviceOf(change.device).clock.AddChange(change);
  }
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnApiRange(const ApiRange& call) override { waits_.AddCall(call); }
  void OnStep(const Step& step) override;
  void OnFinish(const LossCounts&) override;

 private:
  struct Lane {
    uint64_t id;
    int64_t end_ns = INT64_MIN;
    // Of the small operators that it has just run.
    uint32_t small_count = 0;
    double longest_small_ns = 0;
    double unclaimed_ns = 0;  // What fusing saves, once they are enough.
  };
  struct Work {
    ActivityId activity;
    uint64_t stream;
    int64_t start_ns;
    int64_t end_ns;
    const Launch& trigger;
    uint64_t step;
    bool in_graph;
    bool fusable = false;
    double blocked_ns = 0;
    double excess_ns = 0;
  };
  struct Device {
    DeviceLog log;
    CoreClock clock;
    std::map<Activity, ActivityId> ids;
    std::vector<ActivityId> latest_ids;  // By shape.
    std::vector<double> usual_ns;        // By activity.
    // A stream has several lanes if its tasks overlap, as in a table that names no streams.
    std::map<uint64_t, std::vector<Lane>> streams;
    int64_t first_ns = 0;
    int64_t busy_until_ns = INT64_MIN;
    uint64_t step = 0;  // Of the latest work.
    Launch launch;      // Likewise.
    Step::Source step_source = Step::Source::kUserRange;
  };

  Device& DeviceOf(uint32_t id);
  static ActivityId IdOf(Device& device, const Activity& activity);
  static ActivityId IdOfOperator(Device& device, ShapeId shape, uint32_t mhz);
  static double ExcessNs(Device& device, ActivityId activity, double ns);
  static Lane& LaneOf(Device& device, uint64_t stream, int64_t start_ns);
  static double FusableNs(DeviceLog& log, Lane& lane, const Runs& run);
  bool AddHostWait(Device& device, const Work& work);
  void Add(Device& device, const Work& work);

  Profile& profile_;
  uint32_t capture_;
  bool only_steps_;
  std::map<uint32_t, Device> devices_;
  HostWaitMeter waits_;
};

}  // namespace aclprof::report
