#pragma once

#include <cstdint>

#include "base/thread.h"
#include "collector/collector.h"

namespace aclprof {

struct HostSampling {
  uint32_t process = 0;  // Of HostSample::kCpu and kMemory.
  uint32_t system = 0;
  uint32_t hz = 50;
};

// Samples the host's CPU time and memory from Start until it is destroyed.
class HostSampler {
 public:
  HostSampler(const HostSampling& sampling, Collector& collector)
      : sampling_(sampling), collector_(collector) {}
  ~HostSampler();

  absl::Status Start();

 private:
  void Sample();

  const HostSampling sampling_;
  Collector& collector_;
  Ticker ticker_;
};

}  // namespace aclprof
