#pragma once

#include <memory>

#include "absl/status/status.h"
#include "ascend/samples/raw_samples.h"
#include "base/thread.h"
#include "collector/collector.h"
#include "hal/ascend/driver_device.h"

namespace aclprof {

// Moves the records of started channels into a ring, on a thread of its own: the driver's poll
// blocks, and its stop needs somebody else to be reading. A driver call that never returns costs
// that thread and the device's records, and hangs nothing.
class ChannelPoller {
 public:
  ChannelPoller(const Symbols& symbols, Collector& collector);
  ChannelPoller(const ChannelPoller&) = delete;
  ~ChannelPoller();

  absl::Status Start();

  // Add calls `start` to start the channel. Remove is for one that has stopped, and fails if any
  // read of it did.
  absl::Status Add(const DeviceInfo& device, driver::Channel channel, const SampleOrigin& origin,
                   absl::FunctionRef<absl::Status()> start);
  absl::Status Remove(uint32_t device, driver::Channel channel);

  // Returns once all that the driver holds is in the ring.
  absl::Status ReadAll();
  // Runs `action`, which must not throw, between two reads.
  void BetweenReads(absl::FunctionRef<void()> action);

 private:
  class State;
  std::shared_ptr<State> state_;
  Thread thread_;
};

}  // namespace aclprof
