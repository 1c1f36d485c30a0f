// The driver's half of a backend: one device and its channels.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "hal/ascend/symbols.h"
#include "records/record_sink.h"

namespace aclprof {

struct ChannelSetup {
  driver::Channel channel;
  bool peripheral = false;
  uint32_t period_ms = 0;
  std::string config;

  bool operator==(const ChannelSetup&) const = default;
};

using ChannelSet = std::bitset<driver::kMaxChannels>;

// What a device's driver has to give.
struct DriverOffer {
  ChannelSet channels;  // For now: the AI CPU's are listed late.
  bool aicpu_channels = true;

  bool lists(driver::Channel channel) const { return channels[static_cast<size_t>(channel)]; }
};

class DriverDevice {
 public:
  DriverDevice(const Symbols& symbols, uint32_t id) : symbols_(&symbols), id_(id) {}

  // Fails for a chip whose records we cannot decode.
  absl::StatusOr<DeviceInfo> Describe() const;
  std::optional<uint64_t> ReadCounter() const;
  std::optional<uint64_t> ReadMonotonicNs() const;

  // The AI CPU reports nothing unless it finds these at START. They outlive a stop. Unavailable
  // means that nothing was made, and that it may be tried again.
  absl::Status MakeAicpuGroups() const;

  absl::StatusOr<DriverOffer> ListChannels() const;
  // Unavailable means that this process has not opened the device.
  absl::Status Start(const ChannelSetup& setup) const;
  // Makes the device send what it holds.
  void Flush(driver::Channel channel) const;
  // Another thread must keep reading meanwhile: the driver frees what is unread after a second.
  void Stop(driver::Channel channel) const;
  // Never blocks. Empty if there is nothing, or the channel is not started.
  absl::StatusOr<Bytes> Read(driver::Channel channel, std::span<uint8_t> buffer) const;

 private:
  std::optional<int64_t> Query(driver::Query query) const;

  const Symbols* symbols_;
  uint32_t id_;
};

}  // namespace aclprof
