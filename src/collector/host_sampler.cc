#include "collector/host_sampler.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "base/clock.h"
#include "base/descriptor.h"

namespace aclprof {
namespace {

template <typename... Fields>
void Scan(const char* path, const char* format, Fields*... fields) {
  FILE* file = std::fopen(path, "re");
  if (file == nullptr) return;
  if (std::fscanf(file, format, fields...) != sizeof...(fields)) ((*fields = 0), ...);
  std::fclose(file);
}

uint64_t ResidentBytes() {
  uint64_t pages = 0;
  Scan("/proc/self/statm", "%*u %" SCNu64, &pages);
  return pages * getpagesize();
}

uint64_t SystemCpuNs() {
  uint64_t user = 0;
  uint64_t nice = 0;
  uint64_t system = 0;
  Scan("/proc/stat", "cpu %" SCNu64 " %" SCNu64 " %" SCNu64, &user, &nice, &system);
  return (user + nice + system) * (kSecond / sysconf(_SC_CLK_TCK));
}

uint64_t SystemUsedBytes() {
  uint64_t total = 0;
  uint64_t available = 0;
  Scan("/proc/meminfo", "MemTotal: %" SCNu64 " kB MemFree: %*u kB MemAvailable: %" SCNu64, &total,
       &available);
  return (total - available) << 10;
}

}  // namespace

absl::Status HostSampler::Start() {
  return ticker_.Start("aclprof-host", [this, first = true]() mutable {
    if (std::exchange(first, false)) UsePrivateDescriptors();
    Sample();
    return kSecond / sampling_.hz;
  });
}

HostSampler::~HostSampler() {
  ticker_.Stop();
  Sample();  // CPU use is a difference, so even the shortest capture needs two samples.
}

void HostSampler::Sample() {
  HostSample sample{.host_ns = HostNs(), .process = sampling_.process, .system = sampling_.system};
  if ((sample.process & HostSample::kCpu) != 0) {
    sample.process_cpu_ns = ClockNs(CLOCK_PROCESS_CPUTIME_ID);
  }
  if ((sample.process & HostSample::kMemory) != 0) sample.process_resident_bytes = ResidentBytes();
  if ((sample.system & HostSample::kCpu) != 0) sample.system_cpu_ns = SystemCpuNs();
  if ((sample.system & HostSample::kMemory) != 0) sample.system_used_bytes = SystemUsedBytes();
  collector_.Publish([&](RecordSink& sink) { sink.OnHostSample(sample); });
}

}  // namespace aclprof
