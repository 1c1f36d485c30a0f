// The vendor's records in a chunk. They are kept bit for bit, but what changes from one to the next
// (times, task ids, counters) is moved out or made relative, so that the rest repeats exactly and
// compresses to almost nothing.
#pragma once

#include <array>

#include "capture/varint.h"
#include "records/record_sink.h"

namespace aclprof {

class ReportEncoder {
 public:
  void Add(ReportKind call, Bytes record);
  bool empty() const { return bodies_.empty(); }
  // Appends a section's body, and starts afresh.
  void MoveTo(Column& out);

 private:
  Column bodies_;
  Column times_;
  uint64_t time_ = 0;
  std::array<uint16_t, 64> last_task_{};  // By stream id, modulo the size.
};

bool DecodeReports(Bytes section, RecordSink& sink);

// Appends a section's body for the whole records of one channel.
void EncodeChannel(uint32_t device, ChannelId channel, size_t record_bytes, Bytes records,
                   Column& out);

bool DecodeChannel(Bytes section, RecordSink& sink);

}  // namespace aclprof
