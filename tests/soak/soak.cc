// Runs the simulator unpaced with every feature on, and checks that nothing grows.
//
//   aclprof_soak [KERNELS]
//
// Each step has a range name and a shape that never come again. Now and then a model is loaded, run
// and unloaded, and a thread comes and goes. Each round has a new capture and a new subscription.
#include <acl/acl_prof_ext.h>
#include <acl/acl_sim.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/clock.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

constexpr int kRounds = 40;
constexpr uint64_t kLayers = 10;  // The kernels of a step.
constexpr uint64_t kStepsPerReload = 1000;
constexpr uint64_t kStepsPerThread = 100;
constexpr double kLimitMib = 64;
constexpr double kFlatMib = 4;

void Require(aclError result) {
  if (result == 0) return;
  absl::FPrintF(stderr, "a call failed with %d: %s\n", result, aclprofxGetLastError());
  std::exit(2);
}

double StatusMib(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) continue;
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

void InRange(const std::string& name, absl::FunctionRef<void()> work) {
  void* stamp = aclprofCreateStamp();
  aclprofSetStampTraceMessage(stamp, name.data(), name.size());
  aclprofPush(stamp);
  work();
  aclprofPop();
  aclprofDestroyStamp(stamp);
}

class Workload {
 public:
  void Run(uint64_t kernels) {
    for (const uint64_t end = steps_ + kernels / kLayers; steps_ < end;) {
      InRange(absl::StrCat("request ", ++steps_), [&] { LaunchNewShape(); });
      if (steps_ % kStepsPerReload == 0) Reload();
      if (steps_ % kStepsPerThread == 0) std::jthread([] { InRange("tokenize", [] {}); });
    }
    Require(aclrtSynchronizeStream(nullptr));
  }

  uint64_t steps() const { return steps_; }

 private:
  void LaunchNewShape() const {
    const std::string text = absl::StrFormat(
        R"(name: "step/%1$d" tbe { duration_us: 2 input { shape: [%2$d, 64] } output { shape: [%2$d] } })",
        steps_ % 50, steps_);
    aclsimKernel* kernel = nullptr;
    Require(aclsimCreateKernelFromText(text.c_str(), &kernel));
    for (uint64_t i = 0; i < kLayers; ++i) Require(aclsimLaunchKernel(kernel, nullptr));
    Require(aclsimDestroyKernel(kernel));
  }

  static void Reload() {
    uint32_t model = 0;
    Require(aclmdlLoadFromFile(MODEL, &model));
    Require(aclmdlExecute(model, nullptr, nullptr));
    Require(aclmdlUnload(model));
  }

  uint64_t steps_ = 0;
};

// Of the steps' operators.
struct Received {
  uint64_t all = 0;
  uint64_t shaped = 0;
};

// Reads one subscription to its end.
class Subscriber {
 public:
  explicit Subscriber(Received& received) {
    Require(pipe(ends_));
    Require(aclprofxDeviceSubscribe(0, config_));
    reader_ = std::jthread([this, &received] {
      std::vector<char> records(80 * 51);
      for (ssize_t size = 0; (size = read(ends_[0], records.data(), records.size())) > 0;) {
        for (uint32_t i = 0; i < size / 80; ++i) {
          aclprofxOp op{sizeof(op)};
          Require(aclprofxGetOp(records.data(), size, i, &op));
          if (!std::string_view(op.name).starts_with("step/")) continue;
          ++received.all;
          received.shaped += op.tensorCount == 2 ? 1 : 0;
        }
      }
    });
  }
  Subscriber(const Subscriber&) = delete;
  ~Subscriber() {
    Require(aclprofxDeviceUnSubscribe(0));
    reader_.join();
    close(ends_[0]);
    aclprofDestroySubscribeConfig(config_);
  }

 private:
  int ends_[2] = {};
  aclprofSubscribeConfig* config_ =
      aclprofCreateSubscribeConfig(1, ACL_AICORE_PIPE_UTILIZATION, &ends_[1]);
  std::jthread reader_;
};

struct Round {
  double peak_mib;  // Above what the process needed without the profiler.
  double descriptors;
  double start_ms;
};

double Median(std::span<const Round> rounds, double Round::*figure) {
  std::vector<double> values;
  for (const Round& round : rounds) values.push_back(round.*figure);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Returns whether the run kept its promises. The time of Start is only printed, since a busy
// machine can move it.
bool Judge(std::span<const Round> rounds, uint64_t kernels, Received received) {
  absl::PrintF(
      "| Quarter | Peak memory, median | Descriptors | Start, median |\n|---|---|---|---|\n");
  const auto quarter = [&](int i) { return rounds.subspan(i * kRounds / 4, kRounds / 4); };
  for (int i = 0; i < 4; ++i) {
    absl::PrintF("| %d | %.1f MiB | %.0f | %.1f ms |\n", i + 1,
                 Median(quarter(i), &Round::peak_mib), Median(quarter(i), &Round::descriptors),
                 Median(quarter(i), &Round::start_ms));
  }
  const double peak = std::ranges::max(rounds, {}, &Round::peak_mib).peak_mib;
  absl::PrintF(
      "Highest peak: %.1f MiB of %.0f. Kernels: %d, of which %d reached the subscriber, and %d "
      "with "
      "their shapes.\n",
      peak, kLimitMib, kernels, received.all, received.shaped);
  aclprofxLoss losses[64];
  uint64_t lost = 0;
  for (const aclprofxLoss& loss : std::span(losses, aclprofxGetLosses(losses, std::size(losses)))) {
    if (loss.count != 0) absl::PrintF("Lost: %d %s.\n", loss.count, loss.meaning);
    lost += loss.count;
  }
  const auto growth = [&](double Round::*figure) {
    return Median(quarter(3), figure) - Median(quarter(2), figure);
  };
  // An operator whose thread stalls between two of its reports is given without its shapes.
  const bool whole = received.all == kernels && kernels - received.shaped <= kernels / 100'000;
  return peak < kLimitMib && growth(&Round::peak_mib) < kFlatMib &&
         growth(&Round::descriptors) == 0 && (whole || lost != 0) &&
         received.shaped > kernels / 10 * 9;
}

bool Soak(uint64_t kernels, const fs::path& folder) {
  setenv("ACLSIM_PACE", "0", 1);
  Require(aclInit(nullptr));
  Require(aclrtSetDevice(0));
  Workload workload;
  workload.Run(kStepsPerReload * kLayers * 4);
  const uint64_t steps_before = workload.steps();
  const double unprofiled_mib = StatusMib("VmRSS:");

  // Lossless, so that the rings are as full as they can be and yet every kernel must arrive.
  for (const auto& [name, value] : {std::pair("LOSSLESS", "on"),
                                    {"SUBSCRIBE_DURING_CAPTURE", "on"},
                                    {"STORAGE_LIMIT", "64MB"},
                                    {"FLIGHT_THRESHOLD", "1h"},
                                    {"FLIGHT_INTERVAL", "0"},
                                    {"FLIGHT_KEEP", "1"},
                                    {"STATS_INTERVAL", "1s"},
                                    {"HOST_SYS", "cpu,mem"}}) {
    Require(aclprofxSetOption(name, value));
  }
  Require(aclprofxSetOption("STATS_FILE", (folder / "stats.prom").c_str()));
  Require(aclprofxStartStats());
  Require(aclprofxStartFlightRecorder((folder / "flight").c_str()));
  Require(aclprofxStartControl());

  std::vector<Round> rounds(kRounds);
  Received received;
  for (Round& round : rounds) {
    std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
    const int64_t before_ns = HostNs();
    Require(aclprofxStartCapture((folder / "capture").c_str()));
    round.start_ms = static_cast<double>(HostNs() - before_ns) / kMillisecond;
    {
      const Subscriber subscriber(received);
      workload.Run(kernels / kRounds);
      Require(aclprofxSaveFlightRecording(nullptr));
    }
    Require(aclprofxStopCapture());
    fs::remove_all(folder / "capture");
    round.peak_mib = StatusMib("VmHWM:") - unprofiled_mib;
    round.descriptors =
        static_cast<double>(std::distance(fs::directory_iterator("/proc/self/fd"), {}));
  }
  Require(aclprofxStopControl());
  Require(aclprofxStopFlightRecorder());
  Require(aclprofxStopStats());
  return Judge(rounds, (workload.steps() - steps_before) * kLayers, received);
}

}  // namespace
}  // namespace aclprof

int main(int argc, char** argv) {
  uint64_t kernels = 100'000'000;
  if (argc > 2 || (argc == 2 && !absl::SimpleAtoi(argv[1], &kernels))) {
    absl::FPrintF(stderr, "usage: %s [KERNELS]\n", argv[0]);
    return 2;
  }
  const auto folder =
      std::filesystem::temp_directory_path() / absl::StrCat("aclprof-soak-", getpid());
  std::filesystem::create_directory(folder);
  const bool passed = aclprof::Soak(kernels, folder);
  std::filesystem::remove_all(folder);
  absl::PrintF("%s\n", passed ? "Passed." : "FAILED.");
  return passed ? 0 : 1;
}
