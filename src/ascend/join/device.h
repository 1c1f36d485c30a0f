#pragma once

#include <vector>

#include "analysis/parts.h"
#include "ascend/chips.h"
#include "ascend/join/collectives/aicpu_collectives.h"
#include "ascend/join/device/marks.h"
#include "ascend/join/serials.h"

namespace aclprof {

// Everything that is known of one device. ChannelReader and ReportReader fill it; DeviceJoin drains
// it.
struct Device {
  struct Frequency {
    uint64_t ticks;
    uint32_t mhz;
  };

  Device(uint32_t device, AnalysisParts& parts, Describer& describer, const IdModeNotice& id_mode)
      : id(device),
        streams(device),
        marks(device, parts.context, parts.steps, parts.user_ranges),
        output(parts.OutputOf(device)),
        collectives(parts.context, output),
        aicpu_collectives(parts.context, describer, output, id_mode) {}

  uint32_t MhzAt(uint64_t ticks) {
    const size_t before = frequencies.size() - frequencies.From(ticks + 1).size();
    return before == 0 ? info.core_mhz : frequencies[before - 1].mhz;
  }

  // Tasks that the host has not reported can overlap, which those of one stream cannot. So they are
  // spread over many lanes.
  Stream& StreamOfSerial(uint32_t serial) {
    constexpr uint32_t kLanes = 256;
    const std::optional<uint16_t> stream = serials.StreamOf(serial);
    return streams[stream ? *stream : Serials::kNoStream + serial % kLanes * Streams::kAicpuLane];
  }

  // So much is waiting that waits should be cut short.
  bool crowded() const {
    return output.crowded() || std::any_of(active.begin(), active.end(), [](Stream* stream) {
             return stream->executions.ended().size() > DeviceOutput::kMaxHeld;
           });
  }

  const uint32_t id;
  bool described = false;  // Until then it is not being profiled, and `info` says nothing.
  DeviceInfo info;
  const ChipFacts* chip = &kUnknownChip;

  Streams streams;
  Serials serials;
  std::vector<Stream*> active;  // Those with executions running or waiting.
  SortedQueue<Frequency, &Frequency::ticks> frequencies;

  // The latest time in the task log, and when it arrived.
  uint64_t log_ticks = 0;
  WaitClock::Time log_since = 0;
  // For capture_edges.h.
  uint64_t first_counter_ticks = 0;
  uint64_t anchor_ticks = UINT64_MAX;  // The latest reading of its clock since the log began.
  bool cut_off = false;                // The input has ended, with the device at work.
  // The kinds of record that have come, and so are worth waiting for.
  bool has_counters = false;
  bool has_l2 = false;
  bool has_aicpu = false;

  Marks marks;
  DeviceOutput& output;
  Collectives collectives;
  AicpuCollectives aicpu_collectives;
};

class Devices {
 public:
  Devices(AnalysisParts& parts, Describer& describer) : parts_(parts), describer_(describer) {}

  // `id` is below kMaxDevices.
  Device& operator[](uint32_t id) {
    if (by_id_[id] == nullptr) {
      by_id_[id] = std::make_unique<Device>(id, parts_, describer_, id_mode);
      all_.push_back(by_id_[id].get());
    }
    return *by_id_[id];
  }

  const std::vector<Device*>& all() const { return all_; }

  IdModeNotice id_mode;

 private:
  AnalysisParts& parts_;
  Describer& describer_;
  std::array<std::unique_ptr<Device>, kMaxDevices> by_id_;
  std::vector<Device*> all_;
};

}  // namespace aclprof
