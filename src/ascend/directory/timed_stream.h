#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <vector>

#include "ascend/channel_framer.h"
#include "ascend/directory/slices.h"

namespace aclprof::vendor {

// One stream's records, in file order, for merging with other streams by time.
//
// Files are in order of arrival, which is only roughly that of time. So a record is due at the
// earliest time of any record from it onwards, as far as the stream looks ahead (128 KiB at least).
// That is what progress reports need, and no garbled time can hold the stream up.
class TimedStream {
 public:
  static constexpr uint64_t kNever = std::numeric_limits<uint64_t>::max();
  using TicksOf = uint64_t (*)(const uint8_t* record);

  TimedStream(SliceReader slices, ChannelFramer framer, TicksOf ticks_of);

  bool done() const { return next_ == current_.records.size(); }
  uint64_t due_ticks() const { return due_ticks_; }  // kNever only when done.
  Bytes front() const { return {current_.records[next_].data, framer_.record_bytes()}; }

  void Pop() { Advance(next_ + 1); }

  // The records that are due by `ticks` and lie in one piece, from front() on. At least one.
  Bytes Run(uint64_t ticks, size_t max_records = SIZE_MAX) const;
  void Pop(Bytes run) { Advance(next_ + run.size() / framer_.record_bytes()); }

  uint64_t bytes_read() const { return bytes_read_; }

 private:
  struct Record {
    const uint8_t* data;
    uint64_t due_ticks;
  };
  struct Window {
    std::vector<Record> records;
    // What the records point into.
    std::vector<std::shared_ptr<MappedFile>> files;
    std::deque<std::vector<uint8_t>> seams;
  };

  void Advance(size_t next) {
    next_ = next;
    if (done()) [[unlikely]] {
      Shift();
    }
    due_ticks_ = done() ? kNever : DueAt(next_);
  }
  uint64_t DueAt(size_t index) const {
    return std::min(current_.records[index].due_ticks, ahead_ticks_);
  }
  void Shift();
  void Fill(Window& window);
  bool OpenNextSlice();
  void NoteSkipped();

  SliceReader slices_;
  ChannelFramer framer_;
  TicksOf ticks_of_;
  std::shared_ptr<MappedFile> file_;
  Bytes unread_;
  uint64_t bytes_read_ = 0;
  Window current_;
  Window ahead_;
  size_t next_ = 0;
  uint64_t ahead_ticks_ = kNever;
  uint64_t due_ticks_ = kNever;
};

}  // namespace aclprof::vendor
