#include "analysis/counter_check.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {
namespace {

// The most cycles that the cores of one kind can count during a task. Where the input does not say
// what the chip has, it is given more than any has.
double MostCycles(uint32_t cores, uint32_t mhz, double duration_ns) {
  constexpr double kMargin = 2;
  constexpr double kSlackNs = 10'000;
  return kMargin * (cores != 0 ? cores : 128) * (mhz != 0 ? mhz / 1e3 : 3) *
         (duration_ns + kSlackNs);
}

}  // namespace

void CounterCheck::Apply(const DeviceInfo& device, Task& task) {
  if (!task.counters) return;
  TaskCounters& counters = *task.counters;
  if (counters.overflow) return Note(task.name(), "overflowed, so its metrics can be too low");
  const uint32_t mhz = std::max(device.core_mhz, counters.mhz);
  const auto fits = [&](const CoreCounters& side, uint32_t cores) {
    return static_cast<double>(side.cycles) <= MostCycles(cores, mhz, task.duration_ns);
  };
  if (fits(counters.cube, device.cube_cores) && fits(counters.vector, device.vector_cores)) return;
  counters.overflow = true;
  Note(task.name(), "hold more cycles than fit in its task, so its metrics mean nothing");
}

void CounterCheck::Note(std::string_view name, std::string_view fault) {
  constexpr size_t kMaxNamed = 16;
  if (named_.contains(name)) return;
  if (named_.size() == kMaxNamed) {
    return context_.Note("the counters of further operators overflowed");
  }
  named_.insert(name);
  context_.Note(absl::StrCat("the counters of ", Absl(name), " ", Absl(fault)));
}

}  // namespace aclprof
