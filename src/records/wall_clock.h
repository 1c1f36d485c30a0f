#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace aclprof {

// How Unix time moved against host time during a capture. NTP slews it by up to a minute a day, and
// anybody with the right can step it.
class WallClock {
 public:
  // A change below this is not recorded.
  static constexpr int64_t kToleranceNs = 1'000'000;

  // At `host_ns`, Unix time was `epoch_ns` ahead of host time.
  void Add(int64_t host_ns, int64_t epoch_ns) { readings_[host_ns] = epoch_ns; }
  // Whether any reading differs from this by more than the tolerance.
  bool Leaves(int64_t epoch_ns) const;

  // Smooth between two readings, unless the clock was stepped there. It needs a reading.
  int64_t EpochAt(int64_t host_ns) const;
  // For people. Nothing if it was never stepped.
  std::optional<std::string> DescribeSteps(int64_t start_ns) const;

 private:
  std::map<int64_t, int64_t> readings_;
};

}  // namespace aclprof
