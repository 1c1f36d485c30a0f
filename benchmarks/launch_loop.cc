// A server's launching thread, on the simulator: 100,000 kernels a second, each with shapes, in
// steps with ranges. ACLPROF_* variables say what records it. It prints what our threads cost.
//
//   launch_loop busy|idle SECONDS
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "acl/acl_prof.hpp"
#include "acl/acl_sim.h"
#include "base/clock.h"

namespace aclprof {
namespace {

constexpr int64_t kLaunchPeriodNs = 10'000;
constexpr int kKernelsPerLayer = 50;
constexpr int kLayers = 20;

std::vector<aclsimKernel*> MakeLayer() {
  std::vector<aclsimKernel*> kernels(kKernelsPerLayer);
  for (int i = 0; i < kKernelsPerLayer; ++i) {
    const std::string number = std::to_string(i);
    const std::string shape = "{ shape: [32, " + std::to_string(256 * (1 + i % 16)) + "] }";
    std::string text = R"(name: "op)" + number;
    text += R"(" tbe { type: "Type)" + number;
    text += i % 3 == 0 ? R"(" blocks: 24)" : R"(" core: AI_VECTOR_CORE blocks: 48)";
    text += " duration_us: " + std::to_string(2 + i % 9);
    for (const char* side : {" input ", " input ", " output "}) text += side + shape;
    aclsimCreateKernelFromText((text + " }").c_str(), &kernels[i]);
  }
  return kernels;
}

void RunSteps(const std::vector<aclsimKernel*>& layer, int64_t for_ns) {
  for (const int64_t end_ns = HostNs() + for_ns; HostNs() < end_ns;) {
    const aclprofx::Step step("decode");
    int64_t due_ns = HostNs();
    for (int i = 0; i < kLayers; ++i) {
      const aclprofx::Range range("layer");
      for (const aclsimKernel* kernel : layer) {
        for (due_ns += kLaunchPeriodNs; HostNs() < due_ns;) {
        }
        aclsimLaunchKernel(kernel, nullptr);
      }
    }
    aclrtSynchronizeStream(nullptr);
  }
}

// Of the profiler's threads, as the kernel counts them.
struct Usage {
  Usage() {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(task.path() / "comm") >> name;
      if (!name.starts_with("aclprof-")) continue;
      double ran_ns = 0;
      double waited_ns = 0;
      double runs = 0;
      std::ifstream(task.path() / "schedstat") >> ran_ns >> waited_ns >> runs;
      cpu_ns += ran_ns;
      wakeups += runs;
    }
  }

  int64_t host_ns = HostNs();
  double cpu_ns = 0;
  double wakeups = 0;
};

uint64_t Dropped() {
  aclprofxLoss losses[64];
  uint64_t dropped = 0;
  for (size_t i = 0, count = aclprofxGetLosses(losses, std::size(losses)); i < count; ++i)
    dropped += losses[i].count;
  return dropped;
}

}  // namespace
}  // namespace aclprof

int main(int argc, char** argv) {
  using namespace aclprof;
  if (argc != 3) return 2;
  const bool idle = std::string_view(argv[1]) == "idle";
  const auto ns = static_cast<int64_t>(std::stod(argv[2]) * kSecond);
  if (aclInit(nullptr) != 0 || aclrtSetDevice(0) != 0) return 1;
  const std::vector<aclsimKernel*> layer = MakeLayer();
  if (idle) {
    RunSteps(layer, kSecond / 10);
    sleep(2);
  }
  const Usage before;
  idle ? void(usleep(ns / kMicrosecond)) : RunSteps(layer, ns);
  const Usage after;
  const auto elapsed_ns = static_cast<double>(after.host_ns - before.host_ns);
  std::printf(R"({"core_percent": %f, "wakeups_per_s": %f, "lost": %lu})"
              "\n",
              100 * (after.cpu_ns - before.cpu_ns) / elapsed_ns,
              1e9 * (after.wakeups - before.wakeups) / elapsed_ns, Dropped());
  return 0;
}
