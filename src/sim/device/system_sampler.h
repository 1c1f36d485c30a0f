// The channels that sample a device's memory and links. They report its SystemLoad.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/device/feed.h"
#include "sim/device/system_load.h"
#include "sim/settings.h"

namespace aclprof::sim {

// One started channel.
struct SystemProbe {
  // What is written at one time.
  struct Moment {
    const ChipModel& chip;
    const SystemLoad& load;
    Traffic total;  // Since the start.
    uint64_t device_ns;
    uint64_t elapsed_us;
    double interval_us;  // 0 at the start.
  };

  void (*write)(SystemProbe&, const Moment&);
  std::array<uint32_t, 5> config;
  Feed feed;
  Nanos period;
  Nanos start;
  Nanos latest;
  Nanos due;
  Traffic at_start;
  Traffic before;                                        // The total of the previous moment.
  std::array<std::array<uint32_t, 2>, 2> pcie_ranges{};  // Least and most, to and from the host.
};

// Used under the engine's lock.
class SystemSampler {
 public:
  SystemSampler(const ChipModel& chip, const DeviceClock& clock) : chip_(chip), clock_(clock) {}

  static std::vector<driver::Channel> ChannelsOf(const ChipModel& chip);
  static bool Has(driver::Channel channel);

  SystemLoad& load() { return load_; }
  std::vector<SystemProbe>& probes() { return probes_; }

  // Returns false if the configuration makes no sense.
  bool Start(driver::Channel channel, uint32_t period_ms, Bytes config, Nanos now);
  // Adds a last, short sample, so that the totals are whole. Returns what is still to be sent.
  std::optional<Feed> Stop(driver::Channel channel, Nanos now);

  Nanos due() const;
  void SampleDue(Nanos time);

 private:
  void Sample(SystemProbe& probe, Nanos time);

  const ChipModel& chip_;
  const DeviceClock& clock_;
  SystemLoad load_;
  std::vector<SystemProbe> probes_;
};

}  // namespace aclprof::sim
