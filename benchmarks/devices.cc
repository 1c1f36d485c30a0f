// What device profiling costs the host, on the simulator.
#include <fcntl.h>

#include <optional>
#include <thread>

#include "acl/acl_sim.h"
#include "ascend/layout/reporter.h"
#include "recording.h"

// The switchboard that CANN's producers call, as the simulator provides it.
extern "C" {
int32_t MsprofReportApi(uint32_t flag, const void* api);
int32_t MsprofReportCompactInfo(uint32_t flag, void* record, uint32_t length);
int32_t MsprofReportAdditionalInfo(uint32_t flag, void* record, uint32_t length);
}

namespace aclprof {
namespace {

constexpr size_t kOpRecordBytes = 80;

struct Npu {
  Npu() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclsimCreateKernelFromText(R"(name: "add" tbe { type: "Add" core: AI_VECTOR_CORE duration_us: 2
        input { shape: [32, 1024] } input { shape: [32, 1024] } output { shape: [32, 1024] } })",
                               &kernel);
  }

  static const Npu& Get() {
    static const Npu npu;
    return npu;
  }

  void Launch() const { aclsimLaunchKernel(kernel, stream); }
  void Wait() const { aclrtSynchronizeStream(stream); }

  aclrtStream stream = nullptr;
  aclsimKernel* kernel = nullptr;
};

// Subscribes to the device while `produce` runs, and gives `consume` each read from the pipe.
template <typename Produce, typename Consume>
void Subscribed(benchmark::State& state, Produce produce, Consume consume) {
  int ends[2];
  if (pipe(ends) != 0) return state.SkipWithError("no pipe");
  std::thread reader([&] {
    char records[512 * kOpRecordBytes];
    for (ssize_t size = 0; (size = read(ends[0], records, sizeof(records))) > 0;) {
      consume(std::string_view(records, size));
    }
  });
  const uint64_t dropped = Drain();
  aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
  aclprofxDeviceSubscribe(0, config);
  produce();
  Npu::Get().Wait();
  aclprofxDeviceUnSubscribe(0);
  aclprofDestroySubscribeConfig(config);
  reader.join();
  close(ends[0]);
  if (Drain() != dropped) state.SkipWithError("records were dropped");
}

template <typename Payload, size_t kBytes>
struct Info {
  explicit Info(const Payload& content) : payload(content) {}

  reporter::InfoHead head{{reporter::kMagic, Payload::kLevel, Payload::kType, 1}, sizeof(Payload)};
  Payload payload;
  uint8_t padding[kBytes] = {};
};

// The four reports of one eager kernel with three tensors, the switchboard included.
template <typename Measure>
void WithHooks(benchmark::State& state, Measure measure) {
  Npu::Get();
  const Recording recording(state, ACL_PROF_TASK_TIME);
  reporter::Api launch{{reporter::kMagic, kLevelNode, reporter::kNodeLaunch, 1}};
  Info<reporter::TaskTrack, reporter::kCompactBytes> track({.stream = 9});
  Info<reporter::NodeInfo, reporter::kCompactBytes> node({.name = 1});
  Info<reporter::TensorInfo, reporter::kAdditionalBytes> tensors({.name = 1, .count = 3});
  measure([&] {
    MsprofReportCompactInfo(1, &track, reporter::kCompactBytes);
    MsprofReportApi(1, &launch);
    MsprofReportCompactInfo(1, &node, reporter::kCompactBytes);
    MsprofReportAdditionalInfo(1, &tensors, reporter::kAdditionalBytes);
  });
}

void ReporterHooks(benchmark::State& state) {
  WithHooks(state, [&](auto launch) { MeasureInBursts(state, 20'000, launch); });
}
BENCHMARK(ReporterHooks)->Iterations(50);

void CountReporterHooks(benchmark::State& state) {
  WithHooks(state, [&](auto launch) { CountInstructions(state, launch); });
}
BENCHMARK(CountReporterHooks)->Iterations(1);

void PipeLatency(benchmark::State& state) {
  const Npu& npu = Npu::Get();
  std::vector<int64_t> latencies;
  Subscribed(
      state,
      [&] {
        for (auto _ : state) {
          npu.Launch();
          usleep(200);
        }
      },
      [&](std::string_view records) {
        const int64_t now = HostNs();
        for (size_t i = 0; i < records.size() / kOpRecordBytes; ++i) {
          latencies.push_back(now - aclprofGetOpEnd(records.data(), records.size(), i));
        }
      });
  state.counters["p99_ms"] = Percentile(latencies, 99) / kMillisecond;
}
BENCHMARK(PipeLatency)->Iterations(4000);

// The counter "ns" is per getter call, over one buffer of that many records.
void Getters(benchmark::State& state) {
  const Npu& npu = Npu::Get();
  const auto count = static_cast<uint32_t>(state.range(0));
  std::string records;
  Subscribed(
      state,
      [&] {
        for (uint32_t i = 1; i <= count; ++i) {
          npu.Launch();
          if (i % 10'000 == 0) npu.Wait();
        }
      },
      [&](std::string_view more) { records += more; });

  constexpr int kCalls = 8;
  const char* data = records.data();
  const size_t size = records.size();
  const int64_t begin = HostNs();
  for (auto _ : state) {
    for (uint32_t i = 0; i < count; ++i) {
      char text[64];
      size_t length = 0;
      aclprofGetOpNameLen(data, size, i, &length);
      aclprofGetOpName(data, size, i, text, length);
      aclprofGetOpTypeLen(data, size, i, &length);
      aclprofGetOpType(data, size, i, text, length);
      aclprofGetOpStart(data, size, i);
      aclprofGetOpEnd(data, size, i);
      aclprofGetOpDuration(data, size, i);
      aclprofGetModelId(data, size, i);
    }
  }
  state.counters["ns"] = static_cast<double>(HostNs() - begin) / kCalls / count /
                         static_cast<double>(state.iterations());
}
BENCHMARK(Getters)->Arg(10'000)->Arg(100'000)->Iterations(10);

// Launches with `work` steps of computation before each. Returns the time per launch.
double LaunchLoop(int64_t work) {
  constexpr int kLaunches = 10'000;
  const Npu& npu = Npu::Get();
  uint64_t value = 1;
  const int64_t begin = HostNs();
  for (int i = 0; i < kLaunches; ++i) {
    for (int64_t step = 0; step < work; ++step) benchmark::DoNotOptimize(value *= value | 3);
    npu.Launch();
  }
  const int64_t end = HostNs();
  npu.Wait();
  return static_cast<double>(end - begin) / kLaunches;
}

// By the wall clock, so it includes whatever our threads and the simulated device take from the
// loop.
void HostBoundLoop(benchmark::State& state) {
  constexpr double kLaunchPeriodNs = 10'000;
  int64_t work = 5000;
  for (int i = 0; i < 2; ++i)
    work = static_cast<int64_t>(work * kLaunchPeriodNs / LaunchLoop(work));
  // In pairs, because the machine's speed drifts by more than the cost that is sought.
  std::vector<double> off;
  std::vector<double> ratios;
  for (auto _ : state) {
    off.push_back(LaunchLoop(work));
    const Recording recording(state, ACL_PROF_TASK_TIME);
    ratios.push_back(LaunchLoop(work) / off.back());
  }
  state.counters["slower_%"] = 100 * (Percentile(ratios, 50) - 1);
  state.counters["kernels/s"] = 1e9 / Percentile(off, 50);
}
BENCHMARK(HostBoundLoop)->Iterations(15);

}  // namespace
}  // namespace aclprof
