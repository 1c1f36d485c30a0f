#include <dlfcn.h>
#include <link.h>
#include <sys/utsname.h>

#include <cstdio>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/self_test.h"
#include "cli/symbol_provider.h"
#include "collector/anchoring.h"
#include "collector/stamp_clock.h"
#include "export/escape.h"
#include "hal/ascend/cann.h"
#include "hal/ascend/driver_device.h"

namespace aclprof {
namespace {

constexpr const char* kDoctorExamples =
    R"(  aclprof doctor                       # attach its output to a bug report
  aclprof doctor ./server --device 2   # also: does ./server get our aclprofStart?
  aclprof doctor --simulator)";

// Beside the command, or else wherever the loader finds it.
void* OpenOwnLibrary(const char* soname) {
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "lib" /
      soname;
  return dlopen(std::filesystem::exists(beside, error) ? beside.c_str() : soname, RTLD_NOW);
}

std::string FileOfLibrary(void* handle) {
  link_map* map = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "?";
}

class DoctorCommand final : public Command {
 public:
  Usage Describe() override {
    return {"doctor",
            "Show what this machine has, and test that profiling works on it",
            kDoctorExamples,
            {{"PROGRAM", &program_, "", "A program whose aclprofStart to look up; it is not run"},
             {"--device", &device_, "ID", "The device of the self-test (0)"},
             {"--simulator", &simulator_, "", "Examine the simulated NPU instead"}}};
  }

  absl::StatusOr<Exit> Run() override {
    if (device_ < 0 || device_ >= kMaxDevices) {
      return absl::InvalidArgumentError("--device must be from 0 to 63");
    }
    void* acl = simulator_ ? OpenOwnLibrary("libaclsim.so.1") : nullptr;
    if (simulator_ && acl == nullptr) return absl::FailedPreconditionError(dlerror());
    ShowHost();
    Heading("Libraries");
    void* profiler = ShowProfiler();
    const absl::StatusOr<Symbols> symbols = BindSymbols();
    if (symbols.ok()) {
      ShowBackend(*symbols);
      if (!simulator_) acl = ShowAscendCl();
    } else {
      Line("backend", absl::IsNotFound(symbols.status()), Std(symbols.status().message()));
    }
    ShowProvider(profiler);
    if (symbols.ok()) ShowDevices(*symbols);
    if (profiler != nullptr) SelfTest(profiler, acl);
    std::printf("\n%s\n", problems_ == 0 ? "No problem found." : "Problems are marked with !.");
    if (!symbols.ok()) std::printf("No NPU was tested.\n");
    return problems_ == 0 ? Exit::kSuccess : Exit::kFailure;
  }

 private:
  static void Heading(const std::string& text) { std::printf("\n%s\n", text.c_str()); }

  void Line(const char* label, bool fine, std::string_view text) {
    problems_ += fine ? 0 : 1;
    std::printf("%c %-14s %s\n", fine ? ' ' : '!', label, Printable(text).c_str());
    std::fflush(stdout);  // If the driver hangs, the last line shows where.
  }

  void ShowHost() {
    std::printf("aclprof %s\n", ACLPROF_VERSION);
    utsname host{};
    uname(&host);
    Line("host", true, absl::StrCat(host.sysname, " ", host.release, " ", host.machine));
    ChooseStampClock();
    Line("stamp clock", true,
         StampsUseCpuCounter() ? absl::StrFormat("the CPU counter, at %.1f MHz",
                                                 AnchorCpuCounter(kStampClock).nominal_hz / 1e6)
                               : "CLOCK_MONOTONIC_RAW");
  }

  // It must come before AscendCL, as in any program.
  void* ShowProfiler() {
    void* profiler = OpenOwnLibrary("libaclprof.so.1");
    const auto version = reinterpret_cast<const char* (*)()>(
        profiler != nullptr ? dlsym(profiler, "aclprofxGetVersion") : nullptr);
    Line("aclprof", version != nullptr,
         version != nullptr ? absl::StrCat(FileOfLibrary(profiler), " ", version()) : dlerror());
    return version != nullptr ? profiler : nullptr;
  }

  void ShowBackend(const Symbols& symbols) {
    Line("backend", true, symbols.backend == BackendKind::kAscend ? "Ascend" : "the simulator");
    for (const std::string& file : symbols.libraries) Line("", true, file);
    int version = 0;
    const bool known = symbols.driver_version != nullptr && symbols.driver_version(&version) == 0;
    Line("driver API", true, known ? absl::StrFormat("0x%06x", version) : "unknown");
    Line("CANN hooks", true,
         symbols.register_control != nullptr ? "as in 8.5"
         : symbols.string_of != nullptr      ? "as in 9.1 and later"
                                             : "as in 9.0");
    const absl::Status alone = Cann::CheckNoOtherProfiler();
    Line("other profiler", alone.ok(), alone.ok() ? "none" : Std(alone.message()));
  }

  void* ShowAscendCl() {
    void* acl = dlopen("libascendcl.so", RTLD_LAZY);
    Line("AscendCL", acl != nullptr, acl != nullptr ? FileOfLibrary(acl) : dlerror());
    return acl;
  }

  void ShowProvider(void* profiler) {
    Heading("Who provides aclprofStart");
    if (!program_.empty()) {
      const absl::StatusOr<std::string> file = FindProvider(program_, "aclprofStart");
      if (!file.ok()) {
        return Line("program", absl::IsNotFound(file.status()), Std(file.status().message()));
      }
      const bool ours = std::filesystem::path(*file).filename().native().starts_with("libaclprof.");
      return Line("program", ours, ours ? *file : *file + "; link -laclprof ahead of it");
    }
    if (profiler != nullptr) Line("ours", true, FileOfLibrary(profiler));
    void* vendor = simulator_ ? nullptr : dlopen("libmsprofiler.so", RTLD_LAZY);
    Line("CANN's", true,
         vendor != nullptr ? FileOfLibrary(vendor) + "; whichever a program links first wins"
                           : "none on the library path");
  }

  void ShowDevices(const Symbols& symbols) {
    uint32_t count = 0;
    const int result = symbols.device_count(&count);
    if (result != 0 || count == 0) {
      Heading("Devices");
      return Line("count", false, absl::StrCat("the driver has none, and gave code ", result));
    }
    for (uint32_t id = 0; id < std::min(count, kMaxDevices); ++id) {
      Heading(absl::StrCat("Device ", id, " of the driver"));
      ShowDevice(DriverDevice(symbols, id));
    }
  }

  void ShowDevice(const DriverDevice& device) {
    const absl::StatusOr<DeviceInfo> info = device.Describe();
    Line("chip", info.ok(),
         info.ok()
             ? absl::StrFormat("%s (id %d): %d cube and %d vector cores at %d MHz, %d AI CPUs",
                               info->name, static_cast<int>(info->chip), info->cube_cores,
                               info->vector_cores, info->core_mhz, info->ai_cpu_cores)
             : std::string(info.status().message()));
    const absl::StatusOr<DriverOffer> offer = device.ListChannels();
    std::string channels(offer.status().message());
    for (uint32_t i = 0; offer.ok() && i < driver::kMaxChannels; ++i) {
      if (offer->channels[i]) absl::StrAppend(&channels, channels.empty() ? "" : " ", i);
    }
    Line("channels", offer.ok(), channels);
    if (!info.ok()) return;
    const auto anchor = TakeAnchor(0, 0, HostNs, [&] { return device.ReadCounter(); });
    Line("clock", anchor.has_value(),
         anchor ? absl::StrFormat("%.3f MHz, read to within %.1f us", info->counter_hz / 1e6,
                                  anchor->error_ns / 1e3)
                : "cannot be read");
  }

  void SelfTest(void* profiler, void* acl) {
    Heading(acl == nullptr ? "Self-test, on the host only"
                           : absl::StrCat("Self-test, on ", simulator_ ? "simulated " : "",
                                          "device ", device_));
    const absl::Status status = RunSelfTest(
        profiler, acl, device_, [&](const char* check, bool passed, const std::string& text) {
          Line(check, passed, text);
        });
    if (!status.ok()) Line("capture", false, Std(status.message()));
  }

  std::string program_;
  int64_t device_ = 0;
  bool simulator_ = false;
  int problems_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeDoctorCommand() { return std::make_unique<DoctorCommand>(); }

}  // namespace aclprof
