// What a backend is asked to collect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "records/sample.h"

namespace aclprof {

// A bit for each device, by the driver's id.
using DeviceSet = uint64_t;

inline constexpr DeviceSet kEveryDevice = ~DeviceSet{0};
constexpr DeviceSet DeviceBit(uint32_t device) { return DeviceSet{1} << device; }

struct MetricRequest {
  uint32_t value = 0;  // As aclprofAicoreMetrics; used if `name` is empty.
  std::string name;
  uint32_t sample_period_ms = 0;  // 0: per task.
};

struct DeviceRequest {
  DeviceSet devices = 0;  // Each collects while it is open.
  uint64_t flags = 0;     // An effective ACL_PROF_* mask.
  std::optional<MetricRequest> metrics;
  SampleRequest samples;
};

}  // namespace aclprof
