#pragma once

#include <vector>

#include "analysis/collectives/aicpu_collectives.h"
#include "analysis/steps/marks.h"

namespace aclprof {

// Everything that is known of one device. ChannelReader and HostJoin fill it; DeviceJoin drains it.
struct Device {
  struct Frequency {
    uint64_t ticks;
    uint32_t mhz;
  };

  Device(uint32_t device, Context& context, Describer& describer, Steps& steps, UserRanges& ranges)
      : id(device),
        streams(device),
        marks(device, context, steps, ranges),
        output(device, context, steps),
        collectives(context, output),
        aicpu_collectives(context, describer, output) {}

  uint32_t MhzAt(uint64_t ticks) {
    const size_t before = frequencies.size() - frequencies.From(ticks + 1).size();
    return before == 0 ? info.core_mhz : frequencies[before - 1].mhz;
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

  Streams streams;
  std::vector<Stream*> active;  // Those with executions running or waiting.
  SortedQueue<Frequency, &Frequency::ticks> frequencies;

  // The latest time in the task log, and when it arrived.
  uint64_t log_ticks = 0;
  Patience::Time log_since = 0;
  // For capture_edges.h.
  uint64_t first_counter_ticks = 0;
  uint64_t anchor_ticks = UINT64_MAX;  // The latest reading of its clock since the log began.
  bool cut_off = false;                // The input has ended, with the device at work.
  // The kinds of record that have come, and so are worth waiting for.
  bool has_counters = false;
  bool has_l2 = false;
  bool has_aicpu = false;

  Marks marks;
  DeviceOutput output;
  Collectives collectives;
  AicpuCollectives aicpu_collectives;
};

class Devices {
 public:
  Devices(Context& context, Describer& describer, Steps& steps, UserRanges& ranges)
      : context_(context), describer_(describer), steps_(steps), ranges_(ranges) {}

  // `id` is below reporter::kMaxDevices.
  Device& operator[](uint32_t id) {
    if (by_id_[id] == nullptr) {
      by_id_[id] = std::make_unique<Device>(id, context_, describer_, steps_, ranges_);
      all_.push_back(by_id_[id].get());
    }
    return *by_id_[id];
  }

  const std::vector<Device*>& all() const { return all_; }

 private:
  Context& context_;
  Describer& describer_;
  Steps& steps_;
  UserRanges& ranges_;
  std::array<std::unique_ptr<Device>, reporter::kMaxDevices> by_id_;
  std::vector<Device*> all_;
};

}  // namespace aclprof
