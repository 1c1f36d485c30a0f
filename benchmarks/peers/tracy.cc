// Tracy's client listens and broadcasts, so run this only in a network namespace of its own.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <tracy/Tracy.hpp>
#include <vector>

#include "base/clock.h"

namespace {

// With no viewer to empty it, Tracy's queue grows, and each new page costs a fault that a user with
// a viewer would not pay. So beside the mean there is "warm_ns": the lower quartile of bursts that
// each fill half a page, and so has no fault in it.
void PushPop(benchmark::State& state) {
  constexpr int kZones = 32;
  const int64_t begin_ns = aclprof::HostNs();
  const uint64_t begin_ticks = aclprof::CpuCounter();
  std::vector<uint64_t> bursts;
  for (auto _ : state) {
    const uint64_t before = aclprof::CpuCounter();
    for (int i = 0; i < kZones; ++i) {
      ZoneScopedN("decoder.layer.attention");
    }
    bursts.push_back(aclprof::CpuCounter() - before);
  }
  const double tick_ns = static_cast<double>(aclprof::HostNs() - begin_ns) /
                         static_cast<double>(aclprof::CpuCounter() - begin_ticks);
  const auto quartile = bursts.begin() + std::ssize(bursts) / 4;
  std::nth_element(bursts.begin(), quartile, bursts.end());
  state.counters["warm_ns"] = static_cast<double>(*quartile) * tick_ns / kZones;
  state.counters["ns"] = std::accumulate(bursts.begin(), bursts.end(), 0.0) * tick_ns / kZones /
                         static_cast<double>(bursts.size());
}
BENCHMARK(PushPop)->Iterations(30'000);

}  // namespace
