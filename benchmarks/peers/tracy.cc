// A Tracy zone and its like of ours, in one program. Tracy's client listens and broadcasts, so run
// this only in a network namespace of its own.
#include <tracy/Tracy.hpp>

#include "acl/acl_prof.hpp"
#include "recording.h"
#include "zones.h"

namespace aclprof {
namespace {

void TracyZone(benchmark::State& state) {
  MeasureZones(state, [] { ZoneScopedN("decoder.layer.attention"); });
}
BENCHMARK(TracyZone)->Iterations(kZoneBursts);

void ScopedRange(benchmark::State& state) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  MeasureZones(state, [] { const aclprofx::Range range("decoder.layer.attention"); });
}
BENCHMARK(ScopedRange)->Iterations(kZoneBursts);

void CountTracyZone(benchmark::State& state) {
  CountInstructions(state, [] { ZoneScopedN("decoder.layer.attention"); });
}
BENCHMARK(CountTracyZone)->Iterations(1);

}  // namespace
}  // namespace aclprof
