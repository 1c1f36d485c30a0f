#pragma once

#include <cstdint>
#include <functional>
#include <limits>

#include "absl/status/status.h"
#include "records/record_sink.h"

namespace aclprof {

struct ReadOptions {
  // Records well outside these host times may be skipped undecoded. Names, persistent records,
  // anchors, notes and losses are always given.
  int64_t begin_ns = std::numeric_limits<int64_t>::min();
  int64_t end_ns = std::numeric_limits<int64_t>::max();
  // Called now and then with the share of the input that has been read. Returning false ends the
  // reading early.
  std::function<bool(double)> on_progress;
  // If set, a reader may ask, in order, about stretches whose records end at this time. Of one that
  // is not wanted it need give only ranges, marks, samples, long calls and tasks that outlast it.
  std::function<bool(int64_t to_ns)> wants_tasks;
  // The events may be given on another thread, so `on_progress` must not look at their sink.
  bool pipelined = false;
};

// A capture on disk, in either format.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Known without reading the records.
  virtual const CaptureInfo& info() const = 0;
  virtual const std::vector<DeviceInfo>& devices() const = 0;
  virtual bool can_skip_tasks() const { return false; }  // See ReadOptions::wants_tasks.

  // Gives every record to `sink`; can be repeated. Damage costs only what is damaged, and reaches
  // the sink as notes and losses. Fails only if nothing can be read.
  virtual absl::Status Read(RecordSink& sink, const ReadOptions& options) = 0;
};

}  // namespace aclprof
