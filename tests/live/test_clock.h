// Takes the place of clock_gettime, so that a test decides how much time passes.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace aclprof::test {

// From its construction on, host time and Unix time stand still unless it moves them.
class TestClock {
 public:
  TestClock();

  // Both give the collector a pass before and after.
  void Advance(int64_t ns) const;
  void StepWallClock(int64_t ns) const;
  // Without a pass.
  void Tick(int64_t ns) const;
  // Gives the collector a pass, and calls `interrupt` just before the pass reads the clock for the
  // `nth` time. Returns whether it read the clock that often.
  bool InterruptPass(int nth, absl::FunctionRef<void()> interrupt) const;
};

}  // namespace aclprof::test
