#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/memory.h"

namespace aclprof {

// Some devices know a task by a 32-bit serial number alone, and only the host says which stream it
// is on. This remembers what the host said, so that the rest of the join can work by streams.
class Serials {
 public:
  // The stream of a task that the host has not reported, as in the vendor's tables.
  static constexpr uint16_t kNoStream = 0xFFFF;

  void AddEager(uint32_t serial, uint16_t stream);
  void AddGraph(uint32_t serial, uint16_t stream);
  std::optional<uint16_t> StreamOf(uint32_t serial);

  // An eager task's HostTask::number: its serial, counted on past 32 bits.
  int64_t Number(uint32_t serial) const {
    return latest_ + static_cast<int32_t>(serial - static_cast<uint32_t>(latest_));
  }

  // For a serial without a stream. The first is true only once for each, since a serial that comes
  // again is of a graph, which should have been described.
  bool TakeBeforeFirst(uint32_t serial);
  bool IsAfterLast(uint32_t serial) const { return first_ && Number(serial) > latest_; }

 private:
  // The host cannot be this many tasks ahead of the device.
  static constexpr uint32_t kRemembered = 1 << 19;

  struct Slot {
    uint16_t lap = 0;  // One more than the serial over kRemembered; 0 if the slot is empty.
    uint16_t stream = 0;
  };
  static uint16_t LapOf(uint32_t serial) { return serial / kRemembered + 1; }

  CountedVector<Slot> eager_;  // By the serial modulo kRemembered. Empty until it is needed.
  std::optional<int64_t> first_;
  int64_t latest_ = 0;
  CountedSet<uint32_t> before_first_;

  // When the first is full it becomes the second, and what runs again moves back.
  CountedMap<uint32_t, uint16_t> graphs_;
  CountedMap<uint32_t, uint16_t> old_graphs_;
};

}  // namespace aclprof
