#include "capture/old_samples.h"

#include <utility>
#include <vector>

#include "ascend/chips.h"
#include "ascend/layout/wire.h"

namespace aclprof {

void OldSamples::OnDevice(const DeviceInfo& device) {
  devices_[device.id].info = device;
  ForwardingSink::OnDevice(device);
}

void OldSamples::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock < kReporterClock) {
    devices_[anchor.clock].counter.Add(anchor);
    devices_[anchor.clock].anchored_ns = anchor.host_ns;
  } else if (anchor.clock >= MonotonicClock(0)) {
    devices_[anchor.clock - MonotonicClock(0)].is_new = true;
  }
  ForwardingSink::OnAnchor(anchor);
}

void OldSamples::OnChannel(uint32_t id, driver::Channel channel, Bytes records) {
  Device& device = devices_[id];
  if (device.is_new || id >= kMaxDevices ||
      RecordBytes(channel, device.info) != sizeof(wire::CoreSample)) {
    return ForwardingSink::OnChannel(id, channel, records);
  }
  // The host's clock stands in for the device's.
  if (!std::exchange(device.has_made_anchor, true)) {
    const int64_t ns = device.anchored_ns;
    ForwardingSink::OnAnchor({MonotonicClock(id), 0, static_cast<uint64_t>(ns), ns, 1e9});
  }
  std::vector<uint8_t> samples(records.begin(), records.end());
  for (size_t at = 0; samples.size() - at >= sizeof(wire::CoreSample);
       at += sizeof(wire::CoreSample)) {
    auto sample = Load<wire::CoreSample>(&samples[at]);
    sample.time_ns = device.counter.ToHostNs(sample.time_ns);
    const ChipFacts& chip = FactsOf(device.info.chip);
    if (chip.has_vector_cores() && sample.core >= device.info.cube_cores) {
      sample.core += chip.first_vector_core - device.info.cube_cores;
    }
    Store(&samples[at], sample);
  }
  ForwardingSink::OnChannel(id, channel, samples);
}

}  // namespace aclprof
