#include "hal/ascend/device_plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ascend/chips.h"
#include "ascend/layout/reporter.h"
#include "ascend/metric_groups.h"
#include "ascend/samples/sample_channel.h"
#include "base/status_macros.h"
#include "records/metrics.h"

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

ChannelSetup TaskLog(const ChipFacts& chip) {
  if (!chip.has_stars()) return Setup(Channel::kHwtsLog, 0, uint32_t{0});
  return Setup(Channel::kStarsLog, chip.has_serials() ? 0 : 20,
               driver::StarsLogConfig{.tasks = 1, .subtasks = 1});
}

template <typename Config>
ChannelSetup FftsCounters(const DeviceInfo& info) {
  using Ffts = driver::FftsConfig;
  const uint32_t period = info.sample_period_ms;
  const auto side = [&](uint32_t cores, const std::vector<uint16_t>& events) {
    // Mixed kernels report their blocks unasked. Asking would make every kernel do so.
    const uint32_t mode = period != 0 ? Ffts::kSampled : Ffts::kPerTask;
    typename Config::Side config{mode | Ffts::kPerSubtask, period, CoreMask(cores),
                                 static_cast<uint32_t>(events.size())};
    std::copy(events.begin(), events.end(), config.events);
    return config;
  };
  // On these two channels the period goes in the config alone.
  return Setup(period != 0 ? Channel::kFftsSamples : Channel::kFftsPmu, 0,
               Config{.sides = 3,
                      .cube = side(info.cube_cores, info.cube_events),
                      .vector = side(info.vector_cores, info.vector_events)});
}

ChannelSetup Counters(const DeviceInfo& info) {
  const ChipFacts& chip = FactsOf(info.chip);
  const uint32_t period = info.sample_period_ms;
  if (!chip.has_stars()) {
    driver::AicorePmuConfig config{};
    if (period != 0) config = {1, 26214, period, CoreMask(info.cube_cores)};
    config.event_count = info.cube_events.size();
    std::copy(info.cube_events.begin(), info.cube_events.end(), config.events);
    return Setup(Channel::kAicorePmu, period, config);
  }
  return chip.has_serials() ? FftsCounters<driver::WideFftsConfig>(info)
                            : FftsCounters<driver::FftsConfig>(info);
}

ChannelSetup L2Cache(const ChipFacts& chip, const DriverOffer& offer) {
  const auto& events = chip.l2.events;
  const auto with_events = [&](Channel channel, auto config) {
    config.event_count = chip.l2.count;
    std::copy(events.begin(), events.end(), config.events);
    return Setup(channel, 0, config);
  };
  if (!offer.lists(Channel::kSocPmu)) {
    return with_events(Channel::kL2Cache, driver::L2CacheConfig{});
  }
  return with_events(
      Channel::kSocPmu,
      driver::SocPmuConfig{.bytes = sizeof(driver::SocPmuConfig), .unit = 1, .unit_bytes = 20});
}

absl::StatusOr<MetricGroup> GroupOf(const MetricRequest& request, Chip chip) {
  return request.name.empty() ? FindMetricGroup(chip, request.value)
                              : FindMetricGroup(chip, request.name);
}

}  // namespace

bool SameMetrics(const MetricRequest& one, const MetricRequest& other) {
  if (one.sample_period_ms != other.sample_period_ms) return false;
  for (const ChipFacts& chip : kChips) {
    const auto ours = GroupOf(one, chip.id), theirs = GroupOf(other, chip.id);
    if (ours.ok() && theirs.ok()) return ours->name == theirs->name;
  }
  return one.value == other.value && one.name == other.name;
}

absl::Status SetMetrics(const MetricRequest& request, DeviceInfo& info) {
  ASSIGN_OR_RETURN(MetricGroup group, GroupOf(request, info.chip));
  info.metric_group = std::move(group.name);
  info.cube_events = std::move(group.cube_events);
  info.vector_events = std::move(group.vector_events);
  info.sample_period_ms = request.sample_period_ms;
  return absl::OkStatus();
}

ChannelSetup MarkChannel(ChipId chip, bool with_tasks) {
  constexpr uint32_t kAicpuTasksAndCopies = 0x86000001;
  return Setup(Channel::kTrack, FactsOf(chip).has_serials() ? 0 : 10,
               driver::TrackConfig{.period_ms = 10,
                                   .marks = 1,
                                   .task_mask = with_tasks ? kAicpuTasksAndCopies : 0,
                                   .block_counts = 1});
}

absl::StatusOr<DevicePlan> PlanDevice(DeviceInfo info, const DriverOffer& offer, uint64_t flags,
                                      const std::optional<MetricRequest>& metrics) {
  DevicePlan plan{.info = std::move(info), .switches = Switches(flags, metrics)};
  const ChipFacts& chip = FactsOf(plan.info.chip);
  const auto wants = [&](uint64_t switches) { return (plan.switches & switches) != 0; };

  if (wants(kSwitchTaskTimeL0)) plan.required.push_back(TaskLog(chip));
  if (wants(kSwitchTrainingTrace | kSwitchStamps)) {
    plan.required.push_back(MarkChannel(chip.id, wants(kSwitchTaskTimeL0)));
  }
  if (wants(kSwitchL2Cache)) plan.required.push_back(L2Cache(chip, offer));
  if (metrics) {
    RETURN_IF_ERROR(SetMetrics(*metrics, plan.info));
    plan.required.push_back(Counters(plan.info));
    if (chip.logs_frequency) {
      plan.optional.push_back(Setup(Channel::kFrequency, 100, driver::FrequencyConfig{100, 1}));
      plan.optional.back().peripheral = true;
    }
  }
  for (const ChannelSetup& setup : plan.required) {
    if (offer.lists(setup.channel)) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "device ", plan.info.id, " does not offer channel ", static_cast<uint32_t>(setup.channel)));
  }
  // A collective that the AI CPU unfolds has no row without that one's reports.
  const bool collectives = chip.aicpu_collectives && wants(kSwitchTaskTimeL0);
  plan.asks_for_aicpu = wants(kSwitchAicpu | kSwitchHcclTrace);
  if (offer.aicpu_channels) {
    if (collectives) plan.switches_hi = kSwitchHiAicpuCollectives;
    if (collectives || plan.asks_for_aicpu) plan.optional.push_back({Channel::kAicpu, true, 10});
    if (plan.asks_for_aicpu) plan.optional.push_back({Channel::kAicpuCustom, true, 10});
  } else if (plan.asks_for_aicpu) {
    plan.unserved = "this driver is too old for AI CPU details and collectives run by the AI CPU";
  }
  return plan;
}

void PlanSamples(const SampleRequest& request, const DriverOffer& offer, bool reports_in_ticks,
                 DevicePlan& plan) {
  for (const SampleGroup& group : SampleGroups()) {
    if (request.*group.hz == 0) continue;
    const SampleSettings settings{1000 / request.*group.hz, request.llc_writes, reports_in_ticks};
    bool offered = false;
    for (const SampleChannel* channel : SampleChannels()) {
      if (channel->group != group.hz || !offer.lists(channel->id)) continue;
      plan.optional.push_back({channel->id, true, settings.period_ms,
                               channel->config != nullptr ? channel->config(settings) : ""});
      offered = plan.has_system_samples = true;
    }
    if (!offered) {
      absl::StrAppend(&plan.unserved, plan.unserved.empty() ? "" : "; ", "device ", plan.info.id,
                      " offers no samples of ", group.name);
    } else if (offer.lists(group.unserved_with)) {
      plan.notes.push_back(absl::StrCat(group.unserved, " samples are not served"));
    }
  }
}

}  // namespace aclprof
