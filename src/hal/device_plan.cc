#include "hal/device_plan.h"

#include <algorithm>
#include <array>

#include "base/status_macros.h"
#include "format/metrics.h"

namespace aclprof {
namespace {

using driver::Channel;
using driver::Chip;
using namespace reporter;  // For the switches.

constexpr uint64_t kNeverSent = uint64_t{1} << 62 | uint64_t{3} << 34;

template <typename Config>
ChannelSetup Setup(Channel channel, uint32_t period_ms, const Config& config) {
  return {channel, false, period_ms, std::string(AsText(BytesOf(config)))};
}

uint32_t CoreMask(uint32_t cores) { return cores >= 32 ? UINT32_MAX : (1U << cores) - 1; }

uint64_t Switches(uint64_t flags, const std::optional<MetricRequest>& metrics) {
  uint64_t switches = flags & ~(kNeverSent | kSwitchAicoreMetrics);
  if (metrics) switches |= kSwitchAicoreMetrics;
  // Counters, AI CPU details and collectives mean nothing without the tasks that they belong to.
  if ((metrics && metrics->sample_period_ms == 0) ||
      (switches & (kSwitchAicpu | kSwitchL2Cache | kSwitchHcclTrace)) != 0) {
    switches |= kSwitchTaskTimeL1 | kSwitchTaskTimeL0;
  }
  // HCCL reports its operators only together with API ranges.
  if ((switches & kSwitchHcclTrace) != 0) switches |= kSwitchAclApi;
  if ((switches & kSwitchTaskTimeL0) != 0) switches |= kSwitchTrainingTrace | kSwitchTaskTracks;
  return switches | kSwitchLoadedModels | kSwitchModelLoad;
}

ChannelSetup TaskLog(Chip chip) {
  if (chip != Chip::k910B) return Setup(Channel::kHwtsLog, 0, uint32_t{0});
  return Setup(Channel::kStarsLog, 20, driver::StarsLogConfig{.tasks = 1, .subtasks = 1});
}

ChannelSetup Track() {
  constexpr uint32_t kAicpuTasksAndCopies = 0x86000001;
  return Setup(
      Channel::kTrack, 10,
      driver::TrackConfig{
          .period_ms = 10, .marks = 1, .task_mask = kAicpuTasksAndCopies, .block_counts = 1});
}

ChannelSetup Counters(const DeviceInfo& info) {
  const uint32_t period = info.sample_period_ms;
  if (info.chip != Chip::k910B) {
    driver::AicorePmuConfig config{};
    if (period != 0) config = {1, 26214, period, CoreMask(info.cube_cores)};
    config.event_count = info.cube_events.size();
    std::copy(info.cube_events.begin(), info.cube_events.end(), config.events);
    return Setup(Channel::kAicorePmu, period, config);
  }
  using Ffts = driver::FftsConfig;
  const auto side = [&](uint32_t cores, const std::vector<uint16_t>& events) {
    // The second kind of core in a mixed kernel reports only per block.
    const uint32_t mode = period != 0 ? Ffts::kSampled : Ffts::kPerTask | Ffts::kPerBlock;
    Ffts::Side config{mode | Ffts::kPerSubtask, period, CoreMask(cores),
                      static_cast<uint32_t>(events.size())};
    std::copy(events.begin(), events.end(), config.events);
    return config;
  };
  return Setup(period != 0 ? Channel::kFftsSamples : Channel::kFftsPmu, period,
               Ffts{.sides = 3,
                    .cube = side(info.cube_cores, info.cube_events),
                    .vector = side(info.vector_cores, info.vector_events),
                    .partial = static_cast<uint16_t>(period == 0)});
}

ChannelSetup L2Cache(Chip chip, const ChannelSet& listed) {
  using Events = std::array<uint16_t, 8>;
  const Events events = chip == Chip::k910B ? Events{0xF6, 0xFB, 0xFC, 0xBF, 0x90, 0x91, 0x9C, 0x9D}
                        : chip == Chip::k310P
                            ? Events{0x78, 0x79, 0x77, 0x71, 0x6A, 0x6C, 0x74, 0x62}
                            : Events{0x5B, 0x59, 0x5C, 0x7D, 0x7E, 0x71, 0x79, 0x7C};
  const auto with_events = [&](Channel channel, auto config) {
    config.event_count = events.size();
    std::copy(events.begin(), events.end(), config.events);
    return Setup(channel, 0, config);
  };
  if (!listed[static_cast<size_t>(Channel::kSocPmu)]) {
    return with_events(Channel::kL2Cache, driver::L2CacheConfig{});
  }
  return with_events(
      Channel::kSocPmu,
      driver::SocPmuConfig{.bytes = sizeof(driver::SocPmuConfig), .unit = 1, .unit_bytes = 20});
}

}  // namespace

absl::StatusOr<DevicePlan> PlanDevice(DeviceInfo info, const ChannelSet& listed, uint64_t flags,
                                      const std::optional<MetricRequest>& metrics) {
  DevicePlan plan{.info = std::move(info), .switches = Switches(flags, metrics)};
  const Chip chip = plan.info.chip;
  const auto wants = [&](uint64_t switches) { return (plan.switches & switches) != 0; };

  if (wants(kSwitchTaskTimeL0)) plan.required.push_back(TaskLog(chip));
  if (wants(kSwitchTrainingTrace | kSwitchStamps)) plan.required.push_back(Track());
  if (wants(kSwitchL2Cache)) plan.required.push_back(L2Cache(chip, listed));
  if (metrics) {
    ASSIGN_OR_RETURN(MetricGroup group, metrics->name.empty()
                                            ? FindMetricGroup(chip, metrics->value)
                                            : FindMetricGroup(chip, metrics->name));
    plan.info.metric_group = std::move(group.name);
    plan.info.cube_events = std::move(group.cube_events);
    plan.info.vector_events = std::move(group.vector_events);
    plan.info.sample_period_ms = metrics->sample_period_ms;
    plan.required.push_back(Counters(plan.info));
    if (chip == Chip::k910B) {
      plan.optional.push_back(Setup(Channel::kFrequency, 100, driver::FrequencyConfig{100, 1}));
      plan.optional.back().peripheral = true;
    }
  }
  if (wants(kSwitchAicpu | kSwitchHcclTrace)) {
    plan.optional.push_back({Channel::kAicpu, true, 10});
    plan.optional.push_back({Channel::kAicpuCustom, true, 10});
    if (chip == Chip::k910B) plan.switches_hi = kSwitchHiAicpuCollectives;
  }
  return plan;
}

}  // namespace aclprof
