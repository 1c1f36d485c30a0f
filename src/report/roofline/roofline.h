// The least time in which a device could do some work: that of its arithmetic at the cube's peak,
// or of its bytes at the memory's, whichever is longer.
#pragma once

#include <algorithm>

#include "report/profile.h"

namespace aclprof::report {

// What the user says of the chip. Zero is unknown.
struct GivenPeaks {
  double teraflops = 0;  // At 16 bits.
  double gigabytes_per_second = 0;
};

struct Roofline {
  enum class Origin : uint8_t { kUnknown, kFlag, kChip, kCounters, kSamples, kBestOperator };

  // Of the fastest device, if they differ.
  static Roofline Of(const Profile& profile, const GivenPeaks& given);

  double flops_per_ns() const;  // At 16 bits.
  double ComputeNs(const Footprint& work) const;
  double MemoryNs(const Footprint& work) const;
  double LeastNs(const Footprint& work) const { return std::max(ComputeNs(work), MemoryNs(work)); }

  Origin peak_origin = Origin::kUnknown;
  double cube_cycles_per_ns = 0;  // Of all cores together.
  Cores cores;                    // With kChip and kCounters.
  Origin bandwidth_origin = Origin::kUnknown;
  double bytes_per_ns = 0;
  // The best of the operators that fit in the cache, if that is higher. It is the roof for those.
  double cache_bytes_per_ns = 0;
  GivenPeaks overridden;  // What the capture shows, where a flag says otherwise.
};

}  // namespace aclprof::report
