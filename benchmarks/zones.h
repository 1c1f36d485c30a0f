#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/clock.h"

namespace aclprof {

inline constexpr int kZoneBursts = 30'000;

// How a scoped range is timed, ours or a peer's. With no viewer to empty it, Tracy's queue grows,
// and each new page costs a fault that a user with a viewer would not pay. So beside the mean there
// is "warm_ns": the lower quartile of bursts that each fill half a page, and so has no fault in it.
template <typename Zone>
void MeasureZones(benchmark::State& state, Zone zone) {
  constexpr int kZones = 32;
  const int64_t begin_ns = HostNs();
  const uint64_t begin_ticks = CpuCounter();
  std::vector<uint64_t> bursts;
  bursts.reserve(kZoneBursts);
  for (auto _ : state) {
    const uint64_t before = CpuCounter();
    for (int i = 0; i < kZones; ++i) zone();
    bursts.push_back(CpuCounter() - before);
  }
  const double tick_ns =
      static_cast<double>(HostNs() - begin_ns) / static_cast<double>(CpuCounter() - begin_ticks);
  const auto quartile = bursts.begin() + std::ssize(bursts) / 4;
  std::nth_element(bursts.begin(), quartile, bursts.end());
  state.counters["warm_ns"] = static_cast<double>(*quartile) * tick_ns / kZones;
  state.counters["ns"] = std::accumulate(bursts.begin(), bursts.end(), 0.0) * tick_ns / kZones /
                         static_cast<double>(bursts.size());
}

}  // namespace aclprof
