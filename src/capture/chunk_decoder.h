#pragma once

#include "capture/chunk.h"
#include "records/forwarding_sink.h"

namespace aclprof {

// Also takes what only the reader of a capture cares about.
class ChunkSink : public ForwardingSink {
 public:
  virtual void OnPageMark(const PageMark&) {}
  virtual void OnEnd() {}
};

// Gives `sink` the sections of a chunk. Returns false if any is malformed.
bool DecodeChunk(Bytes payload, ChunkSink& sink, Parts parts = Parts::kAll);

}  // namespace aclprof
