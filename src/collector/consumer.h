#pragma once

#include <cstdint>

#include "base/clock.h"
#include "capture/chunk.h"
#include "records/forwarding_sink.h"

namespace aclprof {

// Something that the collector feeds: a capture, the flight recorder, the live analysis. It passes
// records on to the sinks that it has added to itself. Every call comes with the collector's lock
// held, so none may block.
class Consumer : public ForwardingSink {
 public:
  static constexpr int64_t kIdleDelayNs = 10 * kMillisecond;

  // The page's records up to the mark have been given; `new_bytes` of them just now.
  virtual void OnPageRead(const PageMark& /*mark*/, size_t /*new_bytes*/) {}

  // After each pass over the rings. Returns how soon it wants the next.
  virtual int64_t OnPass(int64_t /*now_ns*/) { return kIdleDelayNs; }

  // Whether device records should wake the collector.
  virtual bool is_urgent() const { return false; }
};

}  // namespace aclprof
