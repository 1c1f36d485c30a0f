#pragma once

#include <functional>
#include <string>

#include "runtime/engine/listener.h"
#include "runtime/options/name_patterns.h"
#include "runtime/options/options.h"

namespace aclprof {

struct SlowEvent {
  std::string what;  // For people: "a step".
  int64_t start_ns;
  int64_t end_ns;
};

// Reports each range of FLIGHT_RANGES, or without those each step, that passes FLIGHT_THRESHOLD.
class SlowWatch : public Listener {
 public:
  SlowWatch(const Options& options, std::function<void(SlowEvent)> on_slow);

 private:
  void OnStep(const Step& step) override;
  void OnUserRange(const UserRange& range) override;

  const int64_t threshold_ns_;
  const NamePatterns ranges_;
  const std::function<void(SlowEvent)> on_slow_;
};

}  // namespace aclprof
