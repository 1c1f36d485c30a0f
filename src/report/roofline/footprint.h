// The arithmetic and the memory traffic that an operator's shapes call for.
#pragma once

#include <optional>

#include "report/roofline/formula.h"

namespace aclprof::report {

struct Footprint {
  double flops = 0;
  double bytes = 0;            // Each input read once, and each output written once.
  double cube_cycles = 0;      // Of one core that never waits. They allow for the data type.
  double cacheable_bytes = 0;  // Those of operators that are small enough to run from the cache.

  void Add(const Footprint& other, double times = 1) {
    flops += times * other.flops;
    bytes += times * other.bytes;
    cube_cycles += times * other.cube_cycles;
    cacheable_bytes += times * other.cacheable_bytes;
  }
};

// Nothing without a formula, or if the tensors are missing or do not fit it.
std::optional<Footprint> FootprintOf(Formula formula, const Operator& op);

}  // namespace aclprof::report
