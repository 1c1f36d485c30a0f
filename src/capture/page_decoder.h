#pragma once

#include <cstdint>
#include <vector>

#include "capture/rings.h"
#include "records/record_sink.h"

namespace aclprof {

// Follows one page as it fills.
class PageDecoder {
 public:
  explicit PageDecoder(const rings::Page& page) : page_(&page) {}

  // Gives `sink` the records from position() up to `end`. Returns false at a malformed one.
  bool DecodeTo(size_t end, RecordSink& sink);

  size_t position() const { return position_; }

 private:
  bool DecodeRecord(const rings::Head& head, Bytes body, RecordSink& sink);

  const rings::Page* page_;
  size_t position_ = 0;
  std::vector<Label> labels_;
};

}  // namespace aclprof
