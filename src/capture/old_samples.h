#pragma once

#include <map>

#include "ascend/layout/driver.h"
#include "records/clock_map.h"
#include "records/forwarding_sink.h"

namespace aclprof {

// The simulator of release 1.0 stamped counter samples in ticks, and numbered the vector cores on
// from the cube cores. This rewrites them as a device would have sent them. They are known by their
// lack of an anchor for the device's monotonic clock, which the simulator has always given since.
class OldSamples : public ForwardingSink {
 public:
  void OnDevice(const DeviceInfo& device) override;
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnChannel(uint32_t device, driver::Channel channel, Bytes records) override;

 private:
  struct Device {
    DeviceInfo info;
    ClockMap counter;
    int64_t anchored_ns = 0;
    bool is_new = false;
    bool has_made_anchor = false;
  };

  std::map<uint32_t, Device> devices_;
};

}  // namespace aclprof
