#include "collector/stamp_clock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "base/warn.h"
#include "collector/anchoring.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace aclprof {
namespace {

// Enough to measure the frequency to some ten parts per million; anchors refine it from there.
constexpr int64_t kMinCalibrationNs = 2 * kMillisecond;

// Written once, before there are other threads in the library.
bool g_use_cpu_counter = false;
ClockAnchor g_first_reading;

bool CpuCounterIsSteady() {
#if defined(__x86_64__)
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantTsc = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid(kPowerLeaf, &unused, &unused, &unused, &features);
  // The kernel watches the counter on all cores, and takes it off this list if it misbehaves.
  const UniqueFd list(open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                           O_RDONLY | O_CLOEXEC));
  char sources[256] = {};
  if (!list || read(list.get(), sources, sizeof(sources) - 1) <= 0) {
    return (features & kInvariantTsc) != 0;
  }
  return absl::StrContains(sources, "tsc ");
#else
  return true;  // The architecture promises it.
#endif
}

ClockAnchor ReadCpuCounter(uint32_t clock) {
  return *TakeAnchor(clock, 0, HostNs, [] { return std::optional(CpuCounter()); });
}

}  // namespace

void ChooseStampClock() {
  const absl::string_view choice = absl::NullSafeStringView(std::getenv("ACLPROF_CLOCK"));
  if (!choice.empty() && choice != "monotonic") {
    Warn("ACLPROF_CLOCK must be monotonic, or unset; it has no effect");
  }
  g_use_cpu_counter = choice != "monotonic" && CpuCounterIsSteady();
  g_first_reading = ReadCpuCounter(kStampClock);
}

bool StampsUseCpuCounter() { return g_use_cpu_counter; }

uint64_t StampTicks() { return g_use_cpu_counter ? CpuCounter() : HostNs(); }

ClockAnchor AnchorCpuCounter(uint32_t clock) {
  const int64_t early = g_first_reading.host_ns + kMinCalibrationNs - HostNs();
  if (early > 0) SleepNs(early);
  ClockAnchor anchor = ReadCpuCounter(clock);
  anchor.nominal_hz = 1e9 * static_cast<double>(anchor.ticks - g_first_reading.ticks) /
                      static_cast<double>(anchor.host_ns - g_first_reading.host_ns);
  return anchor;
}

ClockAnchor AnchorHostTime(uint32_t clock) {
  const int64_t now = HostNs();
  return {clock, 0, static_cast<uint64_t>(now), now, 1e9};
}

}  // namespace aclprof
