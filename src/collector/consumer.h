#pragma once

#include <cstdint>

#include "base/clock.h"
#include "capture/chunk.h"
#include "collector/report_log.h"
#include "records/forwarding_sink.h"

namespace aclprof {

// Something that the collector feeds: a capture, the flight recorder, the live analysis. It passes
// records on to the sinks that it has added to itself. Every call comes with the collector's lock
// held, so none may block.
class Consumer : public ForwardingSink {
 public:
  // The longest time between two passes, which is that of a program that records nothing.
  static constexpr int64_t kIdleDelayNs = kSecond / 2;

  // For warnings.
  virtual const char* name() const { return "a consumer"; }

  // The page's records up to the mark have been given, or missed; `new_bytes` of them just now.
  virtual void OnPageRead(const PageMark& /*mark*/, size_t /*new_bytes*/) {}
  // The dictionary no longer has these reports, whose graphs are gone.
  virtual void OnForgotten(const ReportLog& /*reports*/) {}

  // After each pass over the rings. Returns how soon it wants the next.
  virtual int64_t OnPass(int64_t /*now_ns*/) { return kIdleDelayNs; }

  // Whether device records should wake the collector.
  virtual bool is_urgent() const { return false; }

  // ---- When one of the calls above has thrown, as any can without memory ----

  // First it drops what it has gathered, and counts that as lost.
  virtual void Suspend() noexcept {}
  // From the call that threw on, it gets this in place of records. Only OnPageRead goes on.
  virtual void OnMissed(uint64_t /*stamps*/, uint64_t /*records*/) noexcept {}
  // Later it starts afresh, and gets what a new consumer gets.
  virtual void Resume() {}
};

}  // namespace aclprof
