// A device's records in a chunk. They are kept bit for bit, as a template and a column for each
// time and counter. Counters are stored as their difference from those of a like record before
// them.
#pragma once

#include <array>

#include "capture/chunk.h"
#include "capture/counter_history.h"
#include "capture/templates.h"
#include "records/record_sink.h"

namespace aclprof {

// For one channel of one device.
class ChannelEncoder {
 public:
  ChannelEncoder(ChannelId channel, size_t record_bytes)
      : channel_(channel), record_bytes_(record_bytes) {}

  void Add(Bytes whole_records);
  bool empty() const { return templates_.empty(); }
  // Appends a section's body, and starts afresh.
  void MoveTo(uint32_t device, Columns& out);

 private:
  template <typename Roles>
  void Encode(Roles roles, Bytes records);

  ChannelId channel_;
  size_t record_bytes_;
  TemplateEncoder templates_{512};
  Column times_;
  Column references_;
  std::array<Column, Counters::kMost> counters_;
  CounterMatcher matcher_;
  uint64_t time_ = 0;
  uint64_t first_word_ = 0;
};

bool DecodeChannel(Bytes section, RecordSink& sink, Parts parts);

}  // namespace aclprof
