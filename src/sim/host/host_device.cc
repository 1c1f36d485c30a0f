#include "sim/host/host_device.h"

#include "absl/strings/str_cat.h"

namespace aclprof::sim {

void HostDevice::Switch(const reporter::Command& command) {
  engine().With(id_, [&](Device& device) {
    const bool start = command.type == reporter::CommandType::kStart;
    switches_ = start ? switches_ | command.switches : switches_ & ~command.switches;
    switches_hi_ = start ? switches_hi_ | command.switches_hi : switches_hi_ & ~command.switches_hi;
    device.recorder.SetSwitches(switches_, switches_hi_);
  });
}

absl::StatusOr<uint16_t> HostDevice::TakeStreamId() {
  // Expanded ids start past the classic range, so that decoding them the classic way shows.
  const uint32_t first = settings().expanded_ids ? 0x902 : 2;
  const uint32_t last = settings().expanded_ids ? 0x7FFF : 0x7FF;
  const std::lock_guard lock(mutex_);
  if (!returned_ids_.empty()) return returned_ids_.extract(returned_ids_.begin()).value();
  if (first + ids_issued_ <= last) return first + ids_issued_++;
  return absl::ResourceExhaustedError(absl::StrCat("all ", ids_issued_, " streams are in use"));
}

void HostDevice::ReturnStreamId(uint16_t id) {
  const std::lock_guard lock(mutex_);
  returned_ids_.insert(id);
}

void HostDevice::Hold(Module module, int64_t bytes) const {
  engine().With(id_, [&](Device& device) { device.recorder.system().load().Hold(module, bytes); });
}

void HostDevice::CountCopy(uint64_t bytes, uint16_t direction) const {
  engine().With(id_, [&](Device& device) {
    const Nanos now = device.Now();
    device.recorder.system().load().Add(CopyTraffic(bytes, direction), now, now);
  });
}

}  // namespace aclprof::sim
