// Stamps in a chunk. A typical one is two bytes before compression: a tag and a time delta.
//
// A run is stamps of one thread: the thread, the stamp count, the label count (at most the stamp
// count, and 65,536), and a delta from the previous run's last ticks to its first. Each of its
// labels is a message (blob), domain, call stack, payload, payload type (32 bits) and category.
// Each stamp then has the ticks since the one before it in the run, 0 for the first, and the tag
// `label << 3 | kind`. Labels count from 0 in each run, and a pop and a range stop have none.
//
// - Kinds 1 and 2 are a push and a pop. Their id is the depth modulo 65,536, which starts each run
//   at 0 and follows the pushes and pops.
// - Kind 7 is no stamp. It sets the depth to `tag >> 3`.
// - Kinds 0, 3, 4, 5 and 6 are a mark, a range's start and stop, a mark on a stream, and a launch's
//   call stack. A delta from the run's previous such id follows the tag.
#pragma once

#include <span>
#include <vector>

#include "capture/varint.h"
#include "records/record_sink.h"

namespace aclprof {

class StampEncoder {
 public:
  // Returns how many of the stamps are marks or open a range.
  size_t Add(uint32_t thread, std::span<const Stamp> stamps, std::span<const Label> labels);
  bool empty() const { return runs_.empty(); }
  // Appends a section's body, and starts afresh.
  void MoveTo(Column& out);

 private:
  size_t AddTags(std::span<const Stamp> stamps, std::span<const Label> labels);
  void AddSteps(std::span<const Stamp> stamps);
  uint32_t AddLabel(const Label& label);

  Column runs_;
  Column labels_;
  Column tags_;
  Column steps_;
  uint64_t ticks_ = 0;
  uint32_t labels_in_run_ = 0;
  std::vector<uint32_t> renumbered_;  // From 1, in order of first use; 0 for a label not used yet.
};

bool DecodeStamps(Bytes section, RecordSink& sink);

}  // namespace aclprof
