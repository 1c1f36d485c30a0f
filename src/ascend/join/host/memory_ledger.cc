#include "ascend/join/host/memory_ledger.h"

namespace aclprof {

MemoryLedger::Holder& MemoryLedger::UpToDate(const Device& device, Holder& holder) {
  if (holder.peaks_seen != device.peaks) holder.bytes_at_peak = holder.bytes;
  holder.peaks_seen = device.peaks;
  return holder;
}

void MemoryLedger::Add(const reporter::OperatorMemory& record, int64_t host_ns) {
  if (record.device >= kMaxDevices || record.bytes == 0) return;
  Device& device = devices_[+record.device];
  const Allocation::Moment now{host_ns, record.total_allocated, record.total_reserved};
  const bool release = record.bytes < 0;
  const auto bytes = static_cast<uint64_t>(record.bytes);
  Allocation allocation{record.device, context_.names.Name(record.name), record.address,
                        release ? 0 - bytes : bytes};
  (release ? allocation.released : allocation.allocated) = now;

  // An allocation at a live address shows that the release was lost.
  if (auto earlier = device.live.extract(allocation.address)) {
    earlier.mapped().released = allocation.released;
    Release(device, earlier.mapped());
    if (release) return;
  }
  if (release || device.live.size() == kMaxLive) return context_.sink.OnAllocation(allocation);

  device.live[allocation.address] = allocation;
  UpToDate(device, device.holders[allocation.op]).bytes += bytes;
  device.bytes += bytes;
  if (device.bytes <= device.peak.bytes) return;
  ++device.peaks;
  device.peak = {record.device, host_ns, device.bytes};
}

void MemoryLedger::Release(Device& device, const Allocation& allocation) {
  UpToDate(device, device.holders[allocation.op]).bytes -= allocation.bytes;
  device.bytes -= allocation.bytes;
  context_.sink.OnAllocation(allocation);
}

void MemoryLedger::Finish() {
  for (auto& [id, device] : devices_) {
    for (const auto& [address, allocation] : device.live) context_.sink.OnAllocation(allocation);
    if (device.peaks == 0) continue;
    auto& holders = device.peak.holders;
    for (auto& [op, holder] : device.holders) {
      if (UpToDate(device, holder).bytes_at_peak != 0)
        holders.push_back({op, holder.bytes_at_peak});
    }
    std::stable_sort(holders.begin(), holders.end(),
                     [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
    context_.sink.OnMemoryPeak(device.peak);
  }
}

}  // namespace aclprof
