#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ascend/layout/driver.h"
#include "base/bytes.h"

namespace aclprof::sim {

// The records that a device has made for one channel and not yet sent.
struct Feed {
  driver::Channel channel{};
  bool on = false;
  std::string bytes;
  uint32_t records = 0;

  uint16_t rolling_counter() const { return records % 16; }

  // `size` is the channel's record size, if the record is shorter.
  template <typename Record>
  void Add(const Record& record, size_t size = sizeof(Record)) {
    bytes.append(AsText(BytesOf(record))).append(size - sizeof(Record), '\0');
    ++records;
  }
};

// The events that a channel was configured to count, in the order of its counters.
using Events = std::vector<uint32_t>;

template <typename Event, size_t kSlots>
Events EventList(const Event (&events)[kSlots], uint32_t count) {
  return {events, events + std::min<size_t>(count, kSlots)};
}

}  // namespace aclprof::sim
