// Stamps in a chunk. A typical one is two bytes before compression: a tag and a time step.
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
