// Sampled counters. A kernel's counts are shared among the cores it uses and spread evenly over its
// duration, in whole numbers, so that the samples add up to them exactly.
#pragma once

#include <array>
#include <vector>

#include "sim/device/encoder.h"

namespace aclprof::sim {

class Sampler {
 public:
  struct Side {  // One kind of core.
    uint32_t cores = 0;
    uint32_t mask = 0;  // Cores past the 32nd follow the last bit.
    Events events;
    uint8_t first_id = 0;
  };

  Sampler(Side cube, Side vector, Nanos period, Nanos now)
      : sides_{std::move(cube), std::move(vector)},
        period_(period),
        last_(now),
        due_(now + period) {}

  Nanos due() const { return due_; }

  void Add(const Span& kernel) { kernels_.push_back({kernel, kernel.start}); }

  // Writes a record for each core, with what it has counted since the previous one.
  void Sample(Nanos time, const Encoder& encoder, Feed& feed);

 private:
  struct Kernel {
    Span span;
    Nanos counted_until;
  };
  using Totals = std::array<uint64_t, 11>;  // The counters, then the cycles.

  std::vector<Totals> Count(size_t side, Nanos time) const;

  std::array<Side, 2> sides_;
  Nanos period_;
  Nanos last_;
  Nanos due_;
  std::vector<Kernel> kernels_;
};

}  // namespace aclprof::sim
