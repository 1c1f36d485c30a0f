#include <cstdio>

#include "sim/api/vendor.h"
#include "sim/device/machine.h"

namespace {

namespace driver = aclprof::driver;
using aclprof::sim::AicpuLink;
using aclprof::sim::Machine;

constexpr int kInvalidDevice = 2;
constexpr int kInnerError = 7;
constexpr int kConfigTooLarge = 58;
constexpr size_t kMaxConfigBytes = 128;
constexpr int kApiVersion = 0x072418;

template <typename Function>
int OnDevice(uint32_t device, bool arguments_valid, Function function) {
  if (!arguments_valid || device >= aclprof::kMaxDevices) return driver::kInvalidValue;
  const absl::StatusOr<Machine*> machine = Machine::Get();
  if (!machine.ok()) return kInnerError;
  return device < (*machine)->settings().devices.size() ? function(**machine) : kInvalidDevice;
}

template <typename Function>
int OnAicpuLink(uint32_t id, bool arguments_valid, Function function) {
  return OnDevice(id, arguments_valid, [&](Machine& machine) {
    return machine.engine().With(id, [&](aclprof::sim::Device& device) {
      if (device.opened_at == aclprof::sim::kNever) return driver::kDeviceNotOpen;
      return function(device.recorder.aicpu_link());
    });
  });
}

driver::Channel AsChannel(unsigned channel) { return static_cast<driver::Channel>(channel); }

}  // namespace

int drvGetDevNum(uint32_t* count) {
  return OnDevice(0, count != nullptr, [&](Machine& machine) {
    *count = machine.settings().devices.size();
    return driver::kOk;
  });
}

int halGetAPIVersion(int* version) {
  if (version == nullptr) return driver::kInvalidValue;
  *version = kApiVersion;
  return driver::kOk;
}

int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t* value) {
  return OnDevice(device, value != nullptr, [&](Machine& machine) {
    const std::optional<int64_t> answer = machine.Ask(device, {module, info});
    if (!answer) return driver::kNotSupported;
    *value = *answer;
    return driver::kOk;
  });
}

int halGetSocVersion(uint32_t device, char* name, uint32_t size) {
  return OnDevice(device, name != nullptr && size != 0, [&](Machine& machine) {
    const aclprof::sim::Settings& settings = machine.settings();
    std::snprintf(name, size, "%s", settings.faults.unknown_chip ? "Ascend035" : settings.chip.soc);
    return driver::kOk;
  });
}

int prof_drv_get_channels(unsigned device, driver::ChannelList* list) {
  return OnDevice(device, list != nullptr, [&](Machine& machine) {
    list->count = 0;
    for (const driver::Channel channel : machine.ListChannels(device)) {
      list->entries[list->count++].id = static_cast<uint32_t>(channel);
    }
    return driver::kOk;
  });
}

int prof_drv_start(unsigned device, unsigned channel, driver::StartParameters* parameters) {
  const bool valid = channel < driver::kMaxChannels && parameters != nullptr &&
                     (parameters->config != nullptr || parameters->config_bytes == 0);
  return OnDevice(device, valid, [&](Machine& machine) {
    if (parameters->config_bytes > kMaxConfigBytes) return kConfigTooLarge;
    const auto* config = static_cast<const uint8_t*>(parameters->config);
    return machine.StartChannel(device, AsChannel(channel), parameters->period_ms,
                                {config, parameters->config_bytes});
  });
}

int prof_stop(unsigned device, unsigned channel) {
  return OnDevice(device, channel < driver::kMaxChannels, [&](Machine& machine) {
    return machine.StopChannel(device, AsChannel(channel));
  });
}

int halProfDataFlush(unsigned device, unsigned channel, unsigned* unread) {
  return OnDevice(
      device, channel < driver::kMaxChannels && unread != nullptr,
      [&](Machine& machine) { return machine.FlushChannel(device, AsChannel(channel), unread); });
}

int halEschedAttachDevice(unsigned device) {
  return OnAicpuLink(device, true, [](AicpuLink& link) { return link.Attach(); });
}

int halEschedCreateGrpEx(uint32_t device, driver::EventGroup* group, unsigned* id) {
  return OnAicpuLink(device, group != nullptr && id != nullptr,
                     [&](AicpuLink& link) { return link.CreateGroup(*group, *id); });
}

int halEschedSubscribeEvent(unsigned device, unsigned group, unsigned thread, uint64_t events) {
  return OnAicpuLink(device, true,
                     [&](AicpuLink& link) { return link.Subscribe(group, thread, events); });
}

int prof_channel_read(unsigned device, unsigned channel, char* buffer, unsigned size) {
  const absl::StatusOr<Machine*> machine = Machine::Get();
  if (!machine.ok() || device >= aclprof::kMaxDevices || channel >= driver::kMaxChannels ||
      buffer == nullptr) {
    return driver::kError;
  }
  return (*machine)->engine().channels().Read({device, AsChannel(channel)}, {buffer, size});
}

int prof_channel_poll(driver::PollEntry* entries, int count, int seconds) {
  const absl::StatusOr<Machine*> machine = Machine::Get();
  const auto size = static_cast<size_t>(count);
  if (!machine.ok() || entries == nullptr || size == 0 || size > driver::kMaxChannels) {
    return driver::kError;
  }
  return (*machine)->engine().channels().Poll({entries, size}, seconds);
}
