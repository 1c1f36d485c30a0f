#pragma once

#include <map>
#include <string>

#include "analysis/events.h"
#include "base/name_patterns.h"

namespace aclprof {

// The graphs of the latest models. Nothing says when a model is unloaded, and their ids go up.
class GraphsOfModels {
 public:
  void Set(uint32_t model, uint32_t graph) {
    graph == kNoModel ? void(graphs_.erase(model)) : void(graphs_[model] = graph);
    if (graphs_.size() > kMaxModels) graphs_.erase(graphs_.begin());
  }
  const std::map<uint32_t, uint32_t>& all() const { return graphs_; }

 private:
  static constexpr size_t kMaxModels = 4096;

  std::map<uint32_t, uint32_t> graphs_;
};

// A feature that wants events, not records. All of them share one analysis, and each gets what one
// of its own would find: the tasks, collectives, iterations, steps, ranges, requests and samples
// from its joining on, and before those the devices, their frequencies and the graphs. Every call
// comes with the collector's lock held, so none may block. One that throws must stay usable; the
// analysis then starts over.
class Listener : public EventSink {
 public:
  struct Needs {
    bool steps = false;
    NamePatterns step_range;   // The ranges that are steps, if there is nothing better,
    bool only_ranges = false;  // or whatever else there is.
    bool open_steps = false;
    bool ranges = false;
    bool calls = false;
    bool urgent = false;         // Device records wake the collector.
    bool counts_losses = false;  // What the analysis finds missing is a loss of the process.
  };

  Listener() = default;
  explicit Listener(Needs needs) : needs_(std::move(needs)) {}

  const Needs& needs() const { return needs_; }

  // The analysis has started over, and its operators' ids with it.
  virtual void OnRestart() noexcept {}

  // In these two, all that was recorded before `read_ns` has been read. What is late must be judged
  // by that time and not by the clock, since the collector itself can be late.

  // Some times a second, for each of its steps that had begun and not ended.
  virtual void OnOpenStep(const Step&, int64_t /*read_ns*/) {}
  // After each batch of events, and last of all. `losses` are those since it joined.
  virtual void OnPass(int64_t /*read_ns*/, const LossCounts& /*losses*/) {}

 private:
  Needs needs_;
};

}  // namespace aclprof
