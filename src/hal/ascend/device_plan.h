// From what the user asked for to what producers are told and which channels run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hal/ascend/driver_device.h"
#include "hal/request.h"

namespace aclprof {

// However each spells its group.
bool SameMetrics(const MetricRequest& one, const MetricRequest& other);

// Fills in what the counter slots will hold. Fails if the chip lacks the group.
absl::Status SetMetrics(const MetricRequest& request, DeviceInfo& info);

struct DevicePlan {
  DeviceInfo info;  // With the metric group and its events.
  uint64_t switches = 0;
  uint64_t switches_hi = 0;
  // Without these there would be no data: failing to start one is an error.
  std::vector<ChannelSetup> required;
  // Started once the device lists them, which for the AI CPU's can take a while.
  std::vector<ChannelSetup> optional;
  bool asks_for_aicpu = false;  // The user does, so trouble with its channels deserves a warning.
  std::string unserved;         // What the user should know is missing, if anything.
  bool has_system_samples = false;
  std::vector<std::string> notes;  // For the capture alone: what the vendor would also sample.

  // Of any kind. They are timed by the device's monotonic clock.
  bool has_samples() const { return has_system_samples || info.sample_period_ms != 0; }
};

// The channel of step marks and stream marks, which every chip has.
ChannelSetup MarkChannel(ChipId chip, bool with_tasks);

// `flags` is an effective ACL_PROF_* mask.
absl::StatusOr<DevicePlan> PlanDevice(DeviceInfo info, const DriverOffer& offer, uint64_t flags,
                                      const std::optional<MetricRequest>& metrics);

// Adds the sample channels that the request turns on and the device has.
void PlanSamples(const SampleRequest& request, const DriverOffer& offer, bool reports_in_ticks,
                 DevicePlan& plan);

}  // namespace aclprof
