#pragma once

#include <optional>

#include "export/exporter.h"

namespace aclprof {

// What a HostSample says of this process, or else of the machine.
class HostUsage {
 public:
  struct Reading {
    std::optional<double> busy_cpus;  // Since the sample before.
    std::optional<uint64_t> memory_bytes;
  };

  Reading Read(const HostSample& sample) {
    Reading reading;
    const bool own_cpu = (sample.process & HostSample::kCpu) != 0;
    if ((own_cpu || (sample.system & HostSample::kCpu) != 0) && last_ &&
        sample.host_ns > last_->host_ns) {
      const uint64_t busy_ns = own_cpu ? sample.process_cpu_ns - last_->process_cpu_ns
                                       : sample.system_cpu_ns - last_->system_cpu_ns;
      reading.busy_cpus = static_cast<double>(busy_ns) /
                          static_cast<double>(ElapsedNs(last_->host_ns, sample.host_ns));
    }
    if ((sample.system & HostSample::kMemory) != 0) reading.memory_bytes = sample.system_used_bytes;
    if ((sample.process & HostSample::kMemory) != 0) {
      reading.memory_bytes = sample.process_resident_bytes;
    }
    last_ = sample;
    return reading;
  }

 private:
  std::optional<HostSample> last_;
};

}  // namespace aclprof
