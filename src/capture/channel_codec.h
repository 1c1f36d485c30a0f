// A device's records in a chunk. They are kept bit for bit, as a template and a column for each
// time and counter. Counters are stored as their difference from those of a like record before
// them.
//
// A record is taken as 64-bit words, and RolesOf() says which are times and which are counters.
// Each time is a delta from the time before. The template has the other words. If the first word
// has a task id and a rolling counter, each is its difference from the previous record's, within
// its own bits. In a StarsHead, some bits of that word's upper two 16-bit fields change places
// before that: their top three if bit 44 is set, or else their low twelve if bit 45 is set.
//
// Each counter is a delta from what counter_history.h predicts from the record's reference. A
// reference's code is 1 for none, in which case every counter is 0; or one more than its distance,
// which is under 512; or 0 for the latest distance that was above 1, or for 1 at first. With two
// times, their difference is predicted as the last counter.
//
// In version 1 each record has a template of its own, counters are plain numbers among the times in
// the order of their words, and no bits change places.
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
