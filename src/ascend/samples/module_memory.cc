// The device memory that each of CANN's modules holds. The driver counts it on the host.
#include "ascend/samples/sample_decoder.h"
#include "records/names.h"

namespace aclprof::samples {
namespace module_memory {
namespace {

enum Field : uint8_t { kModule, kMemoryType, kBytes };
constexpr SampleField kFields[] = {{0, 4, 1023}, {4, 4}, {16, 8}};

// By id.
constexpr std::string_view kModules[] = {
    "SLOG",     "IDEDD",  "SCC",      "HCCL",       "FMK",    "CCU",     "DVPP",
    "RUNTIME",  "CCE",    "HDC",      "DRV",        "NET",    "",        "",
    "",         "",       "",         "",           "",       "",        "",
    "",         "DEVMM",  "KERNEL",   "LIBMEDIA",   "CCECPU", "",        "ROS",
    "HCCP",     "ROCE",   "TEFUSION", "PROFILING",  "DP",     "APP",     "TS",
    "TSDUMP",   "AICPU",  "LP",       "TDT",        "FE",     "MD",      "MB",
    "ME",       "IMU",    "IMP",      "GE",         "",       "CAMERA",  "ASCENDCL",
    "TEEOS",    "ISP",    "SIS",      "HSM",        "DSS",    "PROCMGR", "BBOX",
    "AIVECTOR", "TBE",    "FV",       "",           "TUNE",   "HSS",     "FFTS",
    "OP",       "UDF",    "HICAID",   "TSYNC",      "AUDIO",  "TPRT",    "ASCENDCKERNEL",
    "ASYS",     "ATRACE", "RTC",      "SYSMONITOR", "AML",    "ADETECT", "MBUFF",
    "CUSTOM"};

std::string Config(const SampleSettings& settings) {
  return ConfigWords(settings.period_ms, settings.host_counts_ticks ? 1 : 0);
}

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  for (const auto& [time, fields] : readings) {
    const auto id = static_cast<uint32_t>(fields[kModule]);
    const std::string_view name = NameAt(kModules, id);
    // The count wraps if a module frees more than the driver saw it take.
    out.AddLevel({.series = Series::kModuleMemory,
                  .instance = id,
                  .instance_name = name.empty() ? "other" : name,
                  .values = {fields[kBytes] <= kMaxSampledBytes ? fields[kBytes] : -1}});
  }
}

}  // namespace
}  // namespace module_memory

extern constexpr SampleChannel kModuleMemory{
    .id = ChannelId{142},
    .file = "npu_module_mem.data",
    .group = &SampleRequest::memory_hz,
    .config = module_memory::Config,
    .v1 = {SampleClock::kHost, 24, {8, 8}, module_memory::kFields},
    .decode = module_memory::Decode,
    .has_rates = false,
};

}  // namespace aclprof::samples
