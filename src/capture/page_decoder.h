#pragma once

#include <array>
#include <cstdint>

#include "capture/rings.h"
#include "records/record_sink.h"

namespace aclprof {

// Reads the records of pages, without allocating. It is too large for a small stack.
class PageDecoder {
 public:
  // Gives `sink` the records from the offset `from` up to `to`. Returns where it stopped, which is
  // short of `to` at a malformed record.
  size_t Decode(const rings::Page& page, size_t from, size_t to, RecordSink& sink);

 private:
  static constexpr size_t kBytes = sizeof(rings::Page::records);

  size_t Scan(const rings::Page& page, size_t from, size_t to, RecordSink& sink);
  bool DecodeRecord(const rings::Head& head, Bytes body, RecordSink& sink);

  std::array<Label, kBytes / rings::RecordSize(sizeof(rings::LabelFields))> labels_;
  size_t label_count_ = 0;
  std::array<Stamp, kBytes / sizeof(Stamp)> gathered_;
};

}  // namespace aclprof
