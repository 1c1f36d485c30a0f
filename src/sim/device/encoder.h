// Writes wire records as the device's firmware does, in the formats of its chip.
#pragma once

#include <set>

#include "ascend/layout/wire.h"
#include "sim/device/feed.h"
#include "sim/device/work.h"
#include "sim/settings.h"

namespace aclprof::sim {

struct PmuSetup {
  bool cube = false;
  bool vector = false;
  bool all_blocks = false;
  Events cube_events;
  Events vector_events;
};

class Encoder {
 public:
  Encoder(const Settings& settings, uint32_t device)
      : settings_(settings), device_(device), clock_(settings.devices[device].clock) {}

  const DeviceClock& clock() const { return clock_; }

  // The task log.
  void TaskEdge(TaskId id, Sqe sqe, Nanos time, bool end, Feed& feed) const;
  void SubtaskEdge(const Span& span, bool end, Feed& feed) const;

  // Counters.
  void Pmu(const Span& span, const PmuSetup& setup, Feed& feed) const;
  void Sample(Nanos time, uint8_t core, uint64_t cycles, std::span<const uint64_t> counters,
              Feed& feed) const;
  void L2(const Span& span, const Events& events, Feed& feed) const;
  void Frequency(Nanos time, uint32_t mhz, Feed& feed) const;

  // The firmware's track.
  void Mark(const Span& span, uint16_t tag, Feed& feed) const;
  void Flip(const Span& span, Feed& feed) const;
  void AicpuState(const Span& span, bool end, Feed& feed) const;

  // The AI CPU's reports.
  void AicpuOperator(const Span& span, Feed& feed) const;
  void AicpuFlip(const Span& span, Feed& feed) const;
  void AicpuCollective(const Span& span, Feed& feed) const;
  void AicpuCollectivePart(const Span& span, Feed& feed) const;
  void AicpuStrings(const std::set<uint64_t>& ids, Feed& feed) const;

  // A record of a type that no decoder knows.
  void Unknown(Feed& feed) const;

 private:
  wire::StarsHead Head(uint8_t function, TaskId id, Sqe sqe, const Feed& feed) const;
  wire::TrackHead TrackHead(wire::TrackType type, Nanos time) const;
  void SerialPmu(const Span& span, const PmuSetup& setup, Feed& feed) const;
  bool has_serials() const { return settings_.chip.facts->has_serials(); }
  void StarsPmu(const Span& span, const PmuSetup& setup, Feed& feed) const;

  template <typename Payload>
  void Aicpu(const Payload& payload, Nanos time, Feed& feed) const;

  const Settings& settings_;
  uint32_t device_;
  DeviceClock clock_;
};

}  // namespace aclprof::sim
