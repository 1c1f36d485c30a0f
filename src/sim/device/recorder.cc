#include "sim/device/recorder.h"

namespace aclprof::sim {
namespace {

using driver::Channel;
using driver::FftsConfig;

constexpr uint32_t kTrackAicpuTasks = 0x02000000;
constexpr uint32_t kKernelThatLosesCounters = 3;

// The AI CPU's channel is listed late, and until it is started the device holds this much for it.
constexpr size_t kAicpuBacklogBytes = 1 << 20;

void TurnOn(Feed& feed, Channel channel) { feed = {.channel = channel, .on = true}; }

}  // namespace

std::array<Feed*, 7> Recorder::Feeds() {
  return {&log_, &pmu_, &samples_, &track_, &l2_, &frequency_, &aicpu_};
}

bool Recorder::Start(Channel channel, uint32_t period_ms, Bytes config, Nanos now) {
  if (SystemSampler::Has(channel)) return system_.Start(channel, period_ms, config, now);
  switch (channel) {
    case Channel::kStarsLog:
    case Channel::kHwtsLog: {
      const auto log = LoadPadded<driver::StarsLogConfig>(config);
      log_tasks_ = channel == Channel::kHwtsLog || log.tasks == 1;
      log_subtasks_ = settings_.chip.facts->has_subtasks() && log.subtasks == 1;
      TurnOn(log_, channel);
      return true;
    }
    case Channel::kTrack: {
      const auto track = LoadPadded<driver::TrackConfig>(config);
      track_marks_ = track.marks == 1;
      track_aicpu_ = (track.task_mask & kTrackAicpuTasks) != 0;
      TurnOn(track_, channel);
      return true;
    }
    case Channel::kFftsPmu:
    case Channel::kFftsSamples:
      if (settings_.chip.facts->has_serials())
        return StartFfts(channel, LoadPadded<driver::WideFftsConfig>(config), now);
      return StartFfts(channel, LoadPadded<FftsConfig>(config), now);
    case Channel::kAicorePmu:
      return StartAicorePmu(LoadPadded<driver::AicorePmuConfig>(config), now);
    case Channel::kL2Cache:
    case Channel::kSocPmu: {
      const auto l2 = LoadPadded<driver::L2CacheConfig>(config);
      const auto soc = LoadPadded<driver::SocPmuConfig>(config);
      l2_events_ = channel == Channel::kL2Cache ? EventList(l2.events, l2.event_count)
                                                : EventList(soc.events, soc.event_count);
      TurnOn(l2_, channel);
      return true;
    }
    case Channel::kFrequency:
      TurnOn(frequency_, channel);
      encoder_.Frequency(now, mhz_, frequency_);
      return true;
    case Channel::kAicpu:
      aicpu_.channel = channel;
      aicpu_.on = true;
      return true;
    default:
      return true;
  }
}

template <typename Config>
bool Recorder::StartFfts(Channel channel, const Config& config, Nanos now) {
  const uint32_t wanted =
      channel == Channel::kFftsPmu ? FftsConfig::kPerTask : FftsConfig::kSampled;
  const bool cube = (config.sides & 1) != 0 && (config.cube.type & wanted) != 0;
  const bool vector = (config.sides & 2) != 0 && (config.vector.type & wanted) != 0;
  Events cube_events = EventList(config.cube.events, config.cube.event_count);
  Events vector_events = EventList(config.vector.events, config.vector.event_count);
  if (channel == Channel::kFftsPmu) {
    const bool blocks = ((config.cube.type | config.vector.type) & FftsConfig::kPerBlock) != 0;
    pmu_setup_ = {cube, vector, blocks, std::move(cube_events), std::move(vector_events)};
    kernels_counted_ = 0;
    TurnOn(pmu_, channel);
    return true;
  }
  const uint32_t period_ms = cube ? config.cube.period_ms : config.vector.period_ms;
  if (period_ms == 0) return false;
  const ChipModel& chip = settings_.chip;
  sampler_.emplace(Sampler::Side{chip.cube_cores, cube ? config.cube.core_mask : 0, cube_events},
                   Sampler::Side{chip.vector_cores, vector ? config.vector.core_mask : 0,
                                 vector_events, chip.facts->first_vector_core},
                   period_ms * kMillisecond, now);
  TurnOn(samples_, channel);
  return true;
}

bool Recorder::StartAicorePmu(const driver::AicorePmuConfig& config, Nanos now) {
  const Events events = EventList(config.events, config.event_count);
  if (config.sampled == 0) {
    pmu_setup_ = {.cube = true, .cube_events = events};
    kernels_counted_ = 0;
    TurnOn(pmu_, Channel::kAicorePmu);
    return true;
  }
  if (config.period_ms == 0) return false;
  sampler_.emplace(Sampler::Side{settings_.chip.cube_cores, config.core_mask, events},
                   Sampler::Side{}, config.period_ms * kMillisecond, now);
  TurnOn(samples_, Channel::kAicorePmu);
  return true;
}

void Recorder::Sample(Nanos due) {
  if (sampler_ && sampler_->due() <= due) sampler_->Sample(due, encoder_, samples_);
  system_.SampleDue(due);
}

void Recorder::Flush(Channel channel, Nanos now) {
  if (samples_.on && samples_.channel == channel) sampler_->Sample(now, encoder_, samples_);
  Send();
}

void Recorder::Stop(Channel channel, Nanos now) {
  if (channel == Channel::kAicpu) encoder_.AicpuStrings(std::exchange(aicpu_strings_, {}), aicpu_);
  Flush(channel, now);
  for (Feed* feed : Feeds()) {
    if (!feed->on || feed->channel != channel) continue;
    Send(*feed);
    *feed = {};
  }
  if (!samples_.on) sampler_.reset();
  if (std::optional<Feed> last = system_.Stop(channel, now)) Send(*last);
}

void Recorder::SetSwitches(uint64_t switches, uint64_t switches_hi) {
  const auto asked = [&] { return aicpu_collectives_ || Enabled(reporter::kSwitchAicpu); };
  const bool asked_before = asked();
  switches_ = switches;
  aicpu_collectives_ = (switches_hi & reporter::kSwitchHiAicpuCollectives) != 0;
  if (asked() && !asked_before) aicpu_link_.Start();
  if (!asked() && !aicpu_.on) aicpu_ = {};
}

bool Recorder::AicpuCanReport() const {
  return aicpu_link_.reporting() && (aicpu_.on || aicpu_.bytes.size() < kAicpuBacklogBytes);
}

void Recorder::SetMhz(uint32_t mhz, Nanos now) {
  mhz_ = mhz;
  if (frequency_.on) encoder_.Frequency(now, mhz, frequency_);
}

void Recorder::Send(Feed& feed) {
  if (!feed.on || feed.bytes.empty()) return;
  channels_.Append({device_, feed.channel}, feed.bytes);
  feed.bytes.clear();
}

void Recorder::Send() {
  if (settings_.faults.data_at_stop) return;
  for (Feed* feed : Feeds()) Send(*feed);
  for (SystemProbe& probe : system_.probes()) Send(probe.feed);
}

void Recorder::Edge(const Span& span, bool end) {
  const Task& task = *span.launch.task;
  if (task.Is(task_type::kAicpu) && span.part == Span::kWhole &&
      settings_.chip.facts->aicpu_tasks_in_track) {
    if (track_.on && track_aicpu_) encoder_.AicpuState(span, end, track_);
    return;
  }
  if (!log_.on || (!settings_.chip.stars() && !Enabled(reporter::kSwitchTaskTimeL0))) return;
  const Nanos time = end ? span.end : span.start;
  const bool part = span.part != Span::kWhole;
  const bool subtask = log_subtasks_ && (part ? span.launch.part_ids == nullptr : task.mixed());
  if (subtask && end) encoder_.SubtaskEdge(span, end, log_);
  if (log_tasks_ && !part) encoder_.TaskEdge(span.launch.id, task.type.sqe, time, end, log_);
  if (log_tasks_ && part && span.launch.part_ids != nullptr) {
    encoder_.TaskEdge((*span.launch.part_ids)[span.part],
                      task.collective->parts[span.part].type.sqe, time, end, log_);
  }
  if (subtask && !end) encoder_.SubtaskEdge(span, end, log_);
  if (end && settings_.faults.unknown_records) encoder_.Unknown(log_);
}

void Recorder::Begin(const Span& span) {
  const Task& task = *span.launch.task;
  if (task.Is(task_type::kFlip)) {
    if (track_.on && !span.launch.by_aicpu) encoder_.Flip(span, track_);
    if (aicpu_collectives_ && span.launch.by_aicpu && AicpuCanReport()) {
      encoder_.AicpuFlip(span, aicpu_);
    }
    return;
  }
  Edge(span, false);
  if (sampler_ && task.on_cores() && Enabled(reporter::kSwitchAicoreMetrics)) sampler_->Add(span);
  if (task.Is(task_type::kAicpu)) {
    aicpu_has_run_ = true;
    if (task.collective != nullptr) ReportFromAicpu(span);
  }
}

void Recorder::End(const Span& span) {
  const Task& task = *span.launch.task;
  if (task.Is(task_type::kFlip)) return;
  Edge(span, true);
  if (span.part == Span::kWhole) EndTask(span);
}

void Recorder::EndTask(const Span& span) {
  const Task& task = *span.launch.task;
  if (task.on_cores()) CountKernel(span);
  if (task.Is(task_type::kMark) && track_.on && track_marks_) {
    encoder_.Mark(span, span.launch.tag, track_);
    if (task.ends_iteration) encoder_.Mark(span, reporter::kTagIterationEnd, track_);
    if (settings_.faults.unknown_records) encoder_.Unknown(track_);
  }
  if (task.Is(task_type::kAicpu) && Enabled(reporter::kSwitchAicpu) && AicpuCanReport()) {
    encoder_.AicpuOperator(span, aicpu_);
  }
}

void Recorder::CountKernel(const Span& span) {
  if (pmu_.on && Enabled(reporter::kSwitchAicoreMetrics)) {
    const size_t before = pmu_.bytes.size();
    encoder_.Pmu(span, pmu_setup_, pmu_);
    if (++kernels_counted_ == kKernelThatLosesCounters && settings_.faults.lost_counters) {
      pmu_.bytes.resize(before);
    }
  }
  if (l2_.on && Enabled(reporter::kSwitchL2Cache)) encoder_.L2(span, l2_events_, l2_);
}

void Recorder::ReportFromAicpu(const Span& span) {
  if (!aicpu_collectives_ || !AicpuCanReport()) return;
  const Collective& plan = *span.launch.task->collective;
  if (span.part == Span::kWhole) {
    encoder_.AicpuCollective(span, aicpu_);
    aicpu_strings_.insert({plan.info.group, plan.info.algorithm});
  } else {
    encoder_.AicpuCollectivePart(span, aicpu_);
    aicpu_strings_.insert(uint64_t{plan.parts[span.part].info.name});
  }
}

}  // namespace aclprof::sim
