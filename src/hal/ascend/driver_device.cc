#include "hal/ascend/driver_device.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ascend/chips.h"
#include "base/text.h"

namespace aclprof {
namespace {

constexpr int kFirstVersionWithAicpuChannels = 0x072316;

std::string StartFailure(int result) {
  switch (result) {
    case driver::kChannelHeld:
    case driver::kVirtualChannelHeld:
      return "another process is profiling this device";
    case driver::kWrongState:
      return "another profiler in this process has started it";
    case driver::kDeviceNotOpen:
      return "this process has not opened the device";
    case driver::kNotSupported:
      return "the device does not support it";
    case driver::kTimedOut:
      return "the device did not answer";
    default:
      return absl::StrCat("the driver gave error ", result);
  }
}

}  // namespace

std::optional<int64_t> DriverDevice::Query(driver::Query query) const {
  int64_t value = 0;
  const int result = symbols_->device_info(id_, query.module, query.info, &value);
  return result == driver::kOk && value > 0 ? std::optional(value) : std::nullopt;
}

absl::StatusOr<DeviceInfo> DriverDevice::Describe() const {
  const std::optional<int64_t> version = Query(driver::kVersion);
  if (!version) {
    return absl::FailedPreconditionError(
        absl::StrCat("device ", id_, " does not say what chip it is"));
  }
  const auto chip = static_cast<driver::Chip>(*version >> 8 & 0xFF);
  const ChipFacts& facts = FactsOf(chip);
  if (!IsKnown(chip)) {
    return absl::UnimplementedError(absl::StrCat("device ", id_, " has the unknown chip id ",
                                                 static_cast<int>(chip), "; aclprof decodes ",
                                                 KnownChips()));
  }
  char name[64] = {};
  if (symbols_->soc_name != nullptr) symbols_->soc_name(id_, name, sizeof(name) - 1);
  const auto count = [&](driver::Query query, int64_t fallback = 0) {
    return static_cast<uint32_t>(Query(query).value_or(fallback));
  };
  return DeviceInfo{
      .id = id_,
      .chip = chip,
      .name = name[0] != 0 ? name : absl::StrCat("Ascend", Absl(facts.name)),
      .counter_hz = 1e3 * count(driver::kCounterKhz, facts.counter_khz),
      .cube_cores = count(driver::kCubeCores),
      .vector_cores = facts.has_vector_cores() ? count(driver::kVectorCores) : 0,
      .ai_cpu_cores = count(driver::kAiCpuCores),
      .core_mhz = count(driver::kCubeMhz, facts.core_mhz),
  };
}

std::optional<uint64_t> DriverDevice::ReadCounter() const { return Query(driver::kCounter); }

std::optional<uint64_t> DriverDevice::ReadMonotonicNs() const {
  return Query(driver::kMonotonicNs);
}

absl::Status DriverDevice::MakeAicpuGroups() const {
  const Symbols& s = *symbols_;
  if (s.attach_events == nullptr || s.create_event_group == nullptr ||
      s.subscribe_events == nullptr) {
    return absl::OkStatus();  // A driver without event groups cannot ask for one.
  }
  const auto failure = [&](int result) {
    return absl::StrCat("the AI CPU of device ", id_, " may report nothing: the driver gave error ",
                        result, " for its event group");
  };
  if (const int result = s.attach_events(id_)) return absl::UnavailableError(failure(result));
  absl::Status status;
  for (driver::EventGroup group : {driver::kAicpuGroup, driver::kAicpuCustomGroup}) {
    uint32_t id = 0;
    int result = s.create_event_group(id_, &group, &id);
    if (result == driver::kOk) {
      result = s.subscribe_events(id_, id, 0, driver::kChannelRegisteredEvent);
    }
    if (result != driver::kOk) status.Update(absl::FailedPreconditionError(failure(result)));
  }
  return status;
}

absl::StatusOr<DriverOffer> DriverDevice::ListChannels() const {
  driver::ChannelList list{};
  if (const int result = symbols_->list_channels(id_, &list); result != driver::kOk) {
    return absl::FailedPreconditionError(absl::StrCat("cannot list the channels of device ", id_,
                                                      ": the driver gave error ", result));
  }
  DriverOffer offer;
  for (uint32_t i = 0; i < std::min(list.count, driver::kMaxChannels); ++i) {
    if (list.entries[i].id < driver::kMaxChannels) offer.channels.set(list.entries[i].id);
  }
  int version = 0;
  offer.aicpu_channels = symbols_->driver_version != nullptr &&
                         symbols_->driver_version(&version) == driver::kOk &&
                         version >= kFirstVersionWithAicpuChannels;
  return offer;
}

absl::Status DriverDevice::Start(const ChannelSetup& setup) const {
  driver::StartParameters parameters{
      .peripheral = setup.peripheral ? 1U : 0U,
      .period_ms = setup.period_ms,
      .real_time = 1,
      .config = setup.config.empty() ? nullptr : setup.config.data(),
      .config_bytes = static_cast<uint32_t>(setup.config.size()),
  };
  const auto channel = static_cast<uint32_t>(setup.channel);
  const int result = symbols_->start_channel(id_, channel, &parameters);
  if (result == driver::kOk) return absl::OkStatus();
  return {result == driver::kDeviceNotOpen ? absl::StatusCode::kUnavailable
                                           : absl::StatusCode::kFailedPrecondition,
          absl::StrCat("cannot start channel ", channel, " of device ", id_, ": ",
                       StartFailure(result))};
}

void DriverDevice::Flush(driver::Channel channel) const {
  uint32_t unread = 0;
  if (symbols_->flush_channel != nullptr) {
    symbols_->flush_channel(id_, static_cast<uint32_t>(channel), &unread);
  }
}

void DriverDevice::Stop(driver::Channel channel) const {
  symbols_->stop_channel(id_, static_cast<uint32_t>(channel));
}

absl::StatusOr<Bytes> DriverDevice::Read(driver::Channel channel, std::span<uint8_t> buffer) const {
  const int size =
      symbols_->read_channel(id_, static_cast<uint32_t>(channel), buffer.data(), buffer.size());
  if (size < 0 && size != driver::kNotStarted) {
    return absl::DataLossError(absl::StrCat("cannot read channel ", static_cast<uint32_t>(channel),
                                            " of device ", id_, ": the driver gave error ", size));
  }
  return Bytes(buffer.first(std::clamp<int64_t>(size, 0, buffer.size())));
}

}  // namespace aclprof
