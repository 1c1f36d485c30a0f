// How the parts fit together:
//
//   reports ─► ReportReader ─► HostThread ─► Stream ◄─ ChannelReader ◄─ channels
//                              (Describer)     │             │
//                                          DeviceJoin      Marks
//                                         (Collectives)      │
//                                              ▼             ▼
//                         the analysis:   DeviceOutput     Steps
//
// The host reports a track for each task, with its stream and task id, and the device logs starts
// and ends under those ids. Only time on the reporting thread ties a track to the launch, node and
// tensor records that describe it. CANN's flag on those records is ignored: Triton sends flag 0
// about eager launches, and aclnn sends flag 1 during a graph capture.
//
//   Work             Its name comes from                     Its model id comes from
//   eager            the launch around it, else the kernel   nothing
//   dynamic model    the same                                the execution open on the thread
//   static model     the same, reported once and kept        the load around the track
//   captured graph   its launch, else its operator record    its stream's or its operator's record
//   FFTS+ task       each subtask; the task is hidden        the same as above
//
// The placeholder task that the runtime can send after switching profiling off is no loss, and
// neither is a host report of an unknown type. A graph's tasks end when their stream or graph is
// destroyed, or at a newer report of the same ids.
#include "ascend/join/join.h"

#include "ascend/chips.h"
#include "ascend/join/capture_edges.h"
#include "ascend/join/device/channel_reader.h"
#include "ascend/join/device/sample_reader.h"
#include "ascend/join/device_join.h"
#include "ascend/join/host/report_reader.h"

namespace aclprof {
namespace {

class AscendJoin final : public Decoder {
 public:
  explicit AscendJoin(AnalysisParts& parts) : parts_(parts) {}

  DeviceInfo Complete(const DeviceInfo& device) const override { return WithChipFacts(device); }

  void OnDevice(const DeviceInfo& info) override {
    Device& device = devices_[info.id];
    device.info = info;
    device.chip = &FactsOf(info.chip);
    device.described = true;
    device.has_counters = device.has_l2 = device.has_aicpu = false;
    channels_.Reset(info.id);
  }

  void OnAnchor(const ClockAnchor& anchor) override {
    samples_.OnAnchor(anchor);
    for (Device* device : devices_.all()) {
      if (device->id == anchor.clock && device->log_ticks != 0) device->anchor_ticks = anchor.ticks;
    }
  }

  void OnTypeName(uint16_t level, uint32_t type, std::string_view /*name*/) override {
    reports_.OnTypeName(level, type);
  }

  void OnReport(ReportKind kind, bool persistent, Bytes record) override {
    reports_.Read(kind, persistent, record);
  }

  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override {
    if (const SampleChannel* samples = FindSampleChannel(channel)) {
      return samples_.Read(devices_[device].info, device, *samples, records);
    }
    channels_.Read(device, channel, records);
  }

  void OnLaunchStack(uint32_t thread, int64_t host_ns, uint64_t stack) override {
    reports_.AddStack(thread, host_ns, stack);
  }

  bool crowded() const override { return std::ranges::any_of(devices_.all(), &Device::crowded); }

  void Run() override {
    // Held records come first then, because it is executions that show which graphs are needed now.
    if (parts_.context.waits.flushing()) channels_.ReadHeld();
    reports_.PlaceTracks();
    channels_.ReadHeld();
    for (Device* device : devices_.all()) join_.Run(*device);
  }

  void EndInput() override {
    channels_.ReadHeld();
    for (Device* device : devices_.all()) device->cut_off = IsBusy(*device);
  }

  void Finish() override {
    for (Device* device : devices_.all()) join_.Finish(*device);
    reports_.Finish();
    samples_.Finish();
  }

 private:
  AnalysisParts& parts_;
  Describer describer_{parts_.context, parts_.operators};
  Devices devices_{parts_, describer_};
  ReportReader reports_{parts_.context, devices_,     parts_.operators,
                        describer_,     parts_.steps, parts_.user_ranges};
  ChannelReader channels_{parts_.context, devices_};
  SampleReader samples_{parts_.context};
  DeviceJoin join_{parts_.context, parts_.operators, parts_.counter_check};
};

}  // namespace

std::unique_ptr<Decoder> MakeAscendJoin(AnalysisParts& parts) {
  return std::make_unique<AscendJoin>(parts);
}

}  // namespace aclprof
