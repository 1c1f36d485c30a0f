#include "export/frequency_curve.h"

#include <utility>

namespace aclprof {

FrequencyCurve::FrequencyCurve(const ExportTarget& target,
                               std::function<void(const FrequencyChange&)> on_point)
    : on_point_(std::move(on_point)), start_ns_(target.capture.start_ns) {
  for (const DeviceInfo& info : target.devices) {
    if (!info.collected || !info.has_frequency_curve) continue;
    // The changes after a window are not given, so the last value is unknown.
    devices_[info.id] = {info.collected->start_ns,
                         target.windowed ? std::nullopt : info.collected->end_ns, info.core_mhz};
  }
}

void FrequencyCurve::Add(const FrequencyChange& change) {
  Device& device = devices_.try_emplace(change.device, Device{start_ns_}).first->second;
  if (change.host_ns >= device.start_ns) {
    Start(change.device, device);
    on_point_(change);
  }
  device.mhz = change.mhz;
}

void FrequencyCurve::Finish() {
  for (auto& [id, device] : devices_) {
    Start(id, device);
    if (device.end_ns && device.mhz != 0) on_point_({id, *device.end_ns, device.mhz});
  }
}

void FrequencyCurve::Start(uint32_t id, Device& device) {
  if (std::exchange(device.started, true) || device.mhz == 0) return;
  on_point_({id, device.start_ns, device.mhz});
}

}  // namespace aclprof
