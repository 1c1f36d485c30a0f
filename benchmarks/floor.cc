// What any timed range must cost: two reads of the CPU's counter. Every benchmark program has it,
// so that each figure is a ratio within one run.
#include <benchmark/benchmark.h>

#include "base/clock.h"

namespace aclprof {
namespace {

void Floor(benchmark::State& state) {
  for (auto _ : state) {
    benchmark::DoNotOptimize(CpuCounter());
    benchmark::DoNotOptimize(CpuCounter());
  }
}
BENCHMARK(Floor);

}  // namespace
}  // namespace aclprof
