#pragma once

#include <functional>
#include <string>

#include "runtime/engine/listener.h"
#include "runtime/options/options.h"

namespace aclprof {

struct SlowEvent {
  std::string why;  // For people: "a step took 2s".
  int64_t start_ns;
  bool completes_save = false;  // It ends a step that an earlier save showed as overdue.
};

// Returns whether it will be saved.
using OnSlow = std::function<bool(SlowEvent)>;

std::string SpellTime(int64_t ns);

// The steps are the ranges of FLIGHT_RANGES, if there are any.
Listener::Needs NeedsOfWatch(const Options& options);

// Reports each step that passes FLIGHT_THRESHOLD.
class SlowWatch : public Listener {
 public:
  SlowWatch(const Options& options, OnSlow on_slow)
      : Listener(NeedsOfWatch(options)),
        threshold_ns_(options.flight_threshold_ns),
        on_slow_(std::move(on_slow)) {}

 private:
  void OnStep(const Step& step) override;

  const int64_t threshold_ns_;
  const OnSlow on_slow_;
};

}  // namespace aclprof
