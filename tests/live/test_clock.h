// Takes the place of clock_gettime, so that a test decides how much time passes.
#pragma once

#include <cstdint>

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
};

}  // namespace aclprof::test
