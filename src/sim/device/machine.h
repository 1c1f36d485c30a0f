// The simulated host's devices, behind the driver's calls. Results are the driver's.
#pragma once

#include <optional>

#include "sim/device/engine.h"

namespace aclprof::sim {

class Machine {
 public:
  // Reads the environment at the first call, and is never destroyed. Fails if a variable is bad,
  // and in the child of a process that has opened a device.
  static absl::StatusOr<Machine*> Get();

  const Settings& settings() const { return settings_; }
  Engine& engine() { return engine_; }

  void SetOpen(uint32_t device, bool open);

  // For all of these, the device exists.
  std::optional<int64_t> Ask(uint32_t device, driver::Query query) const;
  std::vector<driver::Channel> ListChannels(uint32_t device);
  int StartChannel(uint32_t device, driver::Channel channel, uint32_t period_ms, Bytes config);
  int FlushChannel(uint32_t device, driver::Channel channel, uint32_t* unread);
  int StopChannel(uint32_t device, driver::Channel channel);

 private:
  explicit Machine(Settings settings) : settings_(std::move(settings)), engine_(settings_) {}

  std::vector<driver::Channel> ChannelsOf(const Device& device) const;

  const Settings settings_;
  Engine engine_;
};

}  // namespace aclprof::sim
