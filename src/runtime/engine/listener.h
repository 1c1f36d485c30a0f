#pragma once

#include <string>

#include "analysis/events.h"

namespace aclprof {

// A feature that wants events, not records. All of them share one analysis, and each gets what one
// of its own would find: the tasks, collectives, iterations, steps, ranges and core samples from
// its joining on, and before those the devices, their frequencies and the graphs. Every call comes
// with the collector's lock held, so none may block.
class Listener : public EventSink {
 public:
  struct Needs {
    std::string step_range;  // As CaptureInfo::step_range.
    bool ranges = false;
    bool urgent = false;         // Device records wake the collector.
    bool counts_losses = false;  // What the analysis finds missing is a loss of the process.
  };

  Listener() = default;
  explicit Listener(Needs needs) : needs_(std::move(needs)) {}

  const Needs& needs() const { return needs_; }

  // After each batch of events, and last of all. `losses` are those since it joined.
  virtual void OnPass(int64_t /*now_ns*/, const LossCounts& /*losses*/) {}

 private:
  Needs needs_;
};

}  // namespace aclprof
