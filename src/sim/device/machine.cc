#include "sim/device/machine.h"

#include <pthread.h>

#include <cstdio>
#include <thread>

#include "base/status_macros.h"

namespace aclprof::sim {
namespace {

constexpr Nanos kAicpuStartUp = 20 * kMillisecond;
constexpr int64_t kChipWithoutDecoder = 9;
constexpr int64_t kAicpuCores = 6;
constexpr driver::Query kVectorMhz{7, 4};

// Written only in a new child, which has one thread.
constinit bool forked = false;

int64_t MeasureCpuCounterKhz() {
#if defined(__aarch64__)
  uint64_t hz;
  asm volatile("mrs %0, cntfrq_el0" : "=r"(hz));
  return static_cast<int64_t>(hz / 1000);
#else
  // The narrowest of several brackets, in case the thread is interrupted in one.
  const auto read = [] {
    std::pair<Nanos, uint64_t> best;
    Nanos narrowest = kNever;
    for (int i = 0; i < 8; ++i) {
      const Nanos before = HostNs();
      const uint64_t counter = CpuCounter();
      const Nanos width = HostNs() - before;
      if (width < narrowest) best = {before + width / 2, counter};
      narrowest = std::min(narrowest, width);
    }
    return best;
  };
  const auto [start, start_counter] = read();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const auto [end, end_counter] = read();
  return static_cast<int64_t>((end_counter - start_counter) * kMillisecond) / (end - start);
#endif
}

}  // namespace

absl::StatusOr<Machine*> Machine::Get() {
  if (forked)
    return absl::FailedPreconditionError("a forked child cannot use its parent's devices");
  static const auto& machine = *new absl::StatusOr<Machine*>([]() -> absl::StatusOr<Machine*> {
    absl::StatusOr<Settings> settings = Settings::FromEnvironment();
    absl::Status status = settings.status();
    Machine* made = status.ok() ? new Machine(*std::move(settings)) : nullptr;
    if (made != nullptr) status = made->engine_.JoinCluster();
    if (status.ok()) return made;
    std::fprintf(stderr, "aclsim: %s\n", std::string(status.message()).c_str());
    return status;
  }());
  return machine;
}

void Machine::SetOpen(uint32_t id, bool open) {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  engine_.With(id, [&](Device& device) {
    device.opened_at = open ? HostNs() : kNever;
    if (!open) device.recorder.aicpu_link() = {};
  });
}

std::optional<int64_t> Machine::Ask(uint32_t device, driver::Query query) const {
  const ChipModel& chip = settings_.chip;
  if (query == driver::kCounter) {
    // A real 910B has put its tasks this far before their launches. A late reading does the same.
    constexpr Nanos kClockError = 41'000;
    const Nanos read_at = HostNs() + (settings_.faults.clock_error ? kClockError : 0);
    return settings_.devices[device].clock.Ticks(read_at);
  }
  if (query == driver::kMonotonicNs) return settings_.devices[device].clock.MonotonicNs(HostNs());
  if (query == driver::kCounterKhz) return chip.facts->counter_khz;
  if (query == driver::kCubeCores) return chip.cube_cores;
  if (query == driver::kVectorCores) return chip.vector_cores;
  if (query == driver::kCubeMhz || query == kVectorMhz) return chip.mhz;
  if (query == driver::kAiCpuCores) return kAicpuCores;
  if (query == driver::kVersion) {
    return (settings_.faults.unknown_chip ? kChipWithoutDecoder
                                          : static_cast<int64_t>(chip.facts->id))
           << 8;
  }
  if (query == driver::kHostKhz) {
    static const int64_t khz = MeasureCpuCounterKhz();
    return khz;
  }
  return std::nullopt;
}

std::vector<driver::Channel> Machine::ChannelsOf(const Device& device) const {
  using driver::Channel;
  std::vector<Channel> list = SystemSampler::ChannelsOf(settings_.chip);
  list.insert(list.end(), {Channel::kTrack, settings_.l2_channel});
  if (settings_.chip.stars()) {
    list.insert(list.end(), {Channel::kStarsLog, Channel::kFftsPmu, Channel::kFftsSamples});
  } else {
    list.insert(list.end(), {Channel::kHwtsLog, Channel::kAicorePmu});
  }
  if (settings_.chip.facts->logs_frequency) list.push_back(Channel::kFrequency);
  const bool aicpu_is_up =
      device.recorder.aicpu_has_run() || HostNs() - kAicpuStartUp >= device.opened_at;
  if (aicpu_is_up && device.recorder.aicpu_link().registered()) {
    list.insert(list.end(), {Channel::kAicpu, Channel::kAicpuCustom});
  }
  return list;
}

std::vector<driver::Channel> Machine::ListChannels(uint32_t id) {
  return engine_.With(id, [&](Device& device) { return ChannelsOf(device); });
}

int Machine::StartChannel(uint32_t id, driver::Channel channel, uint32_t period_ms, Bytes config) {
  using driver::Channel;
  return engine_.With(id, [&](Device& device) {
    const std::vector<Channel> listed = ChannelsOf(device);
    if (std::count(listed.begin(), listed.end(), channel) == 0) return driver::kNotSupported;
    if (device.opened_at == kNever) return driver::kDeviceNotOpen;
    const bool task_log = channel == Channel::kStarsLog || channel == Channel::kHwtsLog;
    if (task_log && settings_.faults.held_channel) return driver::kChannelHeld;
    if (const int result = engine_.channels().Open({id, channel})) return result;
    if (device.recorder.Start(channel, period_ms, config, device.Now())) return driver::kOk;
    engine_.channels().Close({id, channel});
    return driver::kInvalidValue;
  });
}

int Machine::FlushChannel(uint32_t id, driver::Channel channel, uint32_t* unread) {
  if (settings_.faults.data_at_stop) return driver::kNotSupported;
  if (const int result = engine_.channels().Claim({id, channel})) return result;
  engine_.With(id, [&](Device& device) { device.recorder.Flush(channel, device.Now()); });
  *unread = engine_.channels().Release({id, channel});
  return driver::kOk;
}

int Machine::StopChannel(uint32_t id, driver::Channel channel) {
  if (engine_.channels().Claim({id, channel}) != driver::kOk) return driver::kWrongState;
  engine_.With(id, [&](Device& device) { device.recorder.Stop(channel, device.Now()); });
  engine_.channels().Close({id, channel});
  return driver::kOk;
}

}  // namespace aclprof::sim
