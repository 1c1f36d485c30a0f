#pragma once

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "acl/acl_prof_ext.h"
#include "base/clock.h"

namespace aclprof {

// Empties the rings, and returns how much has been dropped in this process so far.
inline uint64_t Drain() {
  aclprofxLoss losses[64];
  uint64_t dropped = 0;
  for (size_t i = 0, count = aclprofxGetLosses(losses, std::size(losses)); i < count; ++i) {
    const std::string_view cause = losses[i].cause;
    if (cause.ends_with("_dropped") || cause.ends_with("_written") || cause.starts_with("subscr")) {
      dropped += losses[i].count;
    }
  }
  return dropped;
}

// A capture on disk, with default options. If it drops anything, the benchmark has no result.
class Recording {
 public:
  Recording(benchmark::State& state, uint64_t flags) : state_(state), dropped_(Drain()) {
    uint32_t device = 0;
    aclprofConfig* config = aclprofCreateConfig(&device, flags == ACL_PROF_MSPROFTX ? 0 : 1,
                                                ACL_AICORE_NONE, nullptr, flags);
    if (aclprofInit(parent_.c_str(), parent_.native().size()) != 0 || aclprofStart(config) != 0) {
      state.SkipWithError(aclprofxGetLastError());
    }
    aclprofDestroyConfig(config);
  }
  Recording(const Recording&) = delete;
  ~Recording() {
    aclprofFinalize();
    if (Drain() != dropped_) state_.SkipWithError("records were dropped");
    std::filesystem::remove_all(parent_);
  }

  // Returns the bytes on disk.
  static double Stop() {
    aclprofStop(nullptr);
    uint64_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(aclprofxGetCapturePath())) {
      bytes += file.file_size();
    }
    return static_cast<double>(bytes);
  }

 private:
  benchmark::State& state_;
  const uint64_t dropped_;
  const std::filesystem::path parent_ =
      std::filesystem::temp_directory_path() / ("aclprof-benchmark-" + std::to_string(getpid()));
};

// This thread's time per call.
template <typename Call>
double TimeBurst(int calls, Call call) {
  const int64_t begin = ClockNs(CLOCK_THREAD_CPUTIME_ID);
  for (int i = 0; i < calls; ++i) call();
  return static_cast<double>(ClockNs(CLOCK_THREAD_CPUTIME_ID) - begin) / calls;
}

// Between two bursts.
inline void Rest() {
  Drain();
  usleep(1000);  // For the writer.
}

// For calls that record faster than any disk takes it. Each iteration is one burst that fits in the
// rings, with the collector running; the counter "ns" is this thread's time per call within bursts.
template <typename Call>
void MeasureInBursts(benchmark::State& state, int calls, Call call) {
  double ns = 0;
  for (auto _ : state) {
    ns += TimeBurst(calls, call);
    Rest();
  }
  state.counters["ns"] = {ns, benchmark::Counter::kAvgIterations};
}

// Callgrind counts what this one function runs, which is the same on every machine.
template <typename Call>
[[gnu::noinline]] void CountedCalls(int calls, Call& call) {
  for (int i = 0; i < calls; ++i) call();
}

template <typename Call>
void CountInstructions(benchmark::State& state, Call call) {
  constexpr int kCalls = 20'000;
  call();
  for (auto _ : state) CountedCalls(kCalls, call);
  state.counters["calls"] = kCalls;
}

template <typename Number>
double Percentile(std::vector<Number>& values, double percent) {
  const auto at = values.begin() + static_cast<ptrdiff_t>(percent / 100 * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return static_cast<double>(*at);
}

}  // namespace aclprof
