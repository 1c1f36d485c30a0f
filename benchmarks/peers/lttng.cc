#include <benchmark/benchmark.h>

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "peers/lttng_provider.h"

namespace {

void PushPop(benchmark::State& state) {
  if (!lttng_ust_tracepoint_enabled(peer, push)) state.SkipWithError("no session is recording");
  for (auto _ : state) {
    lttng_ust_tracepoint(peer, push, 1);
    lttng_ust_tracepoint(peer, pop);
  }
  state.counters["events"] = 2.0 * static_cast<double>(state.iterations());
}
BENCHMARK(PushPop)->Iterations(2'000'000);

}  // namespace
