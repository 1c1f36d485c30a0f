#include "ascend/join/device/channel_reader.h"

#include <cmath>

#include "absl/strings/str_split.h"
#include "ascend/chips.h"
#include "ascend/join/capture_edges.h"
#include "ascend/metric_groups.h"
#include "base/text.h"

namespace aclprof {
namespace {

constexpr size_t kMaxHeldBytes = 8 << 20;
constexpr uint16_t kL2Unit = 1;

using CounterSlots = std::array<uint64_t, kCounterSlots>;

// Takes the address of a member of a packed struct.
CounterSlots LoadSlots(const void* counters) { return Load<CounterSlots>(counters); }

// A byte of all ones is unset, like the host's word of all ones.
uint32_t Widen(uint8_t value) { return value == 0xFF ? kUnset : value; }

uint32_t Elapsed(uint64_t from, uint64_t to) {
  return from != 0 && to > from ? static_cast<uint32_t>(to - from) : 0;
}

// The product is exact in a long double, so a time that ends in 5 ns rounds as the vendor's does.
uint32_t HundredthsOfUs(uint64_t ticks, double hz) {
  const long double us = static_cast<double>(ticks) / std::max(hz, 1.0) * 1e6;
  return static_cast<uint32_t>(std::llrint(std::min<long double>(us * 100, UINT32_MAX)));
}

// The task that a record is about, on a chip with serial numbers, if it needs that task's stream.
std::optional<uint32_t> SerialIn(driver::Channel channel, const uint8_t* record) {
  using enum wire::Function;
  if (channel == driver::Channel::kStarsLog || channel == driver::Channel::kFftsPmu) {
    const auto head = Load<wire::SerialHead>(record);
    const wire::Function function = FunctionOf(head);
    if (function == kTaskStart || function == kTaskEnd || function == kSerialPmu)
      return +head.serial;
  } else if (channel == driver::Channel::kSocPmu) {
    const auto pmu = Load<wire::SerialSocPmu>(record);
    if (pmu.unit == kL2Unit) return +pmu.serial;
  } else if (channel == driver::Channel::kTrack) {
    const auto blocks = Load<wire::SerialTrackBlocks>(record);
    if (blocks.head.type == wire::TrackType::kBlocks) return +blocks.serial;
  }
  return std::nullopt;
}

}  // namespace

ChannelReader::ChannelReader(Context& context, Devices& devices)
    : context_(context), devices_(devices) {
  // The AI CPU sends its strings only at the stop, too late to tell its waits from its transfers.
  for (const std::string_view type :
       {"Memcpy", "Reduce_Inline", "Notify_Record", "Notify_Wait", "RDMASend"}) {
    context_.names.AddString(StringId(type), type);
  }
}

void ChannelReader::Reset(uint32_t device) {
  state_[device] = {};
  const DeviceInfo& info = devices_[device].info;
  for (const bool vector : {false, true}) {
    const std::vector<uint16_t>& counted = vector ? info.vector_events : info.cube_events;
    for (const uint16_t event : KeptEvents(info, vector ? CoreSide::kVector : CoreSide::kCube)) {
      const size_t slot = std::ranges::find(counted, event) - counted.begin();
      if (slot < devices_[device].chip->counter_slots())
        state_[device].kept_slots[vector].push_back(slot);
    }
  }
}

wire::IdMode ChannelReader::ModeOf(const Device& device) const {
  return device.chip->has_serials() ? wire::IdMode::kPlain : devices_.id_mode.get();
}

// A device's records can overtake the host's report of how ids are coded, or of a serial's stream.
size_t ChannelReader::ReadyBytes(Device& device, driver::Channel channel, Bytes records) const {
  if (device.chip->scheduler == Scheduler::kStars && !devices_.id_mode.known) return 0;
  if (!device.chip->has_serials()) return records.size();
  const size_t stride = RecordBytes(channel, device.info);
  for (size_t at = 0; stride != 0 && records.size() - at >= stride; at += stride) {
    const std::optional<uint32_t> serial = SerialIn(channel, &records[at]);
    if (serial && !device.serials.StreamOf(*serial)) return at;
  }
  return records.size();
}

void ChannelReader::Read(uint32_t device, driver::Channel channel, Bytes records) {
  const bool behind = std::ranges::any_of(
      held_, [&](const Held& held) { return held.device == device && held.channel == channel; });
  const size_t ready = behind ? 0 : ReadyBytes(devices_[device], channel, records);
  if (ready != 0) Decode(devices_[device], channel, records.first(ready));
  records = records.subspan(ready);
  if (records.empty()) return;
  held_.push_back({device, channel, {records.begin(), records.end()}, context_.waits.now()});
  held_bytes_ += records.size();
  if (held_bytes_ > kMaxHeldBytes) ReadHeld();
}

void ChannelReader::ReadHeld() {
  std::vector<std::pair<uint32_t, driver::Channel>> blocked;
  for (Held& held : held_) {
    if (std::ranges::count(blocked, std::pair(held.device, held.channel)) != 0) continue;
    Device& device = devices_[held.device];
    const WaitClock::Time wait = device.chip->has_serials() ? WaitClock::kLong : WaitClock::kShort;
    const bool overdue = held_bytes_ > kMaxHeldBytes || context_.waits.Waited(held.since, wait);
    if (overdue && !devices_.id_mode.known) devices_.id_mode.known = wire::IdMode::kClassic;
    const Bytes rest = Bytes(held.records).subspan(held.read);
    const size_t ready = overdue ? rest.size() : ReadyBytes(device, held.channel, rest);
    if (ready != 0) Decode(device, held.channel, rest.first(ready));
    held.read += ready;
    held_bytes_ -= ready;
    if (ready != rest.size()) blocked.emplace_back(held.device, held.channel);
  }
  std::erase_if(held_, [](const Held& held) { return held.read == held.records.size(); });
}

template <typename Record>
void ChannelReader::Each(Device& device, Bytes records, size_t stride,
                         void (ChannelReader::*read)(Device&, const Record&)) {
  for (; records.size() >= stride; records = records.subspan(stride)) {
    (this->*read)(device, Load<Record>(records.data()));
  }
}

void ChannelReader::Decode(Device& device, driver::Channel channel, Bytes records) {
  using enum ChannelId;
  const size_t stride = RecordBytes(channel, device.info);
  const auto each = [&](auto read) { Each(device, records, stride, read); };
  const bool serials = device.chip->has_serials();
  switch (channel) {
    case kStarsLog:
      return serials ? each(&ChannelReader::ReadSerialLog) : each(&ChannelReader::ReadStarsLog);
    case kHwtsLog:
      return each(&ChannelReader::ReadHwtsLog);
    case kFftsPmu:
      return serials ? each(&ChannelReader::ReadSerialPmu) : each(&ChannelReader::ReadFftsPmu);
    case kAicorePmu:
      if (device.info.sample_period_ms == 0) return each(&ChannelReader::ReadAicorePmu);
      [[fallthrough]];
    case kFftsSamples:
      records = wire::SamplesBeforeEnd(records, stride);
      return stride == sizeof(wire::WideCoreSample) ? each(&ChannelReader::ReadWideSample)
                                                    : each(&ChannelReader::ReadSample);
    case kL2Cache:
      return each(&ChannelReader::ReadL2);
    case kSocPmu:
      return serials ? each(&ChannelReader::ReadSerialSocPmu) : each(&ChannelReader::ReadSocPmu);
    case kFrequency:
      return each(&ChannelReader::ReadFrequencies);
    case kTrack:
      return each(&ChannelReader::ReadTrack);
    case kAicpu:
    case kAicpuCustom:
      return each(&ChannelReader::ReadAicpu);
  }
  ++context_.losses[Loss::kUnknownRecords];
}

void ChannelReader::Log(Device& device, Stream& stream, bool start, uint64_t ticks,
                        Execution record) {
  if (!std::exchange(stream.active, true)) device.active.push_back(&stream);
  record.start = record.end = ticks;
  record.since = device.log_since = context_.waits.now();
  device.log_ticks = ticks;
  if (start) {
    stream.executions.Start(record, context_.losses);
  } else if (!stream.executions.End(record, context_.losses) &&
             !SkipInterruptedTask(context_, stream, record)) {
    ++context_.losses[Loss::kUnpairedTaskRecords];
  }
}

void ChannelReader::ReadStarsLog(Device& device, const wire::StarsHead& head) {
  using enum wire::Function;
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].log.Missing(SequenceOf(head));
  const wire::Function function = FunctionOf(head);
  const wire::TaskIds ids = DecodeLogIds(devices_.id_mode.get(), head);
  if (function == kTaskStart || function == kTaskEnd) {
    Log(device, device.streams[ids.stream], function == kTaskStart, head.ticks,
        {.id = ids.task, .type = SqeTypeOf(head)});
  } else if (function == kSubtaskStart || function == kSubtaskEnd) {
    Log(device, device.streams[ids.stream], function == kSubtaskStart, head.ticks,
        {.context = head.context,
         .id = ids.task,
         .thread = head.ffts_thread,
         .type = SubtaskTypeOf(head)});
  } else if (function != wire::kBlockStart && function != wire::kBlockEnd) {
    ++context_.losses[Loss::kUnknownRecords];
  }
}

void ChannelReader::ReadSerialLog(Device& device, const wire::SerialLog& log) {
  using enum wire::Function;
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].log.Missing(SequenceOf(log.head));
  const wire::Function function = FunctionOf(log.head);
  const uint32_t serial = log.head.serial;
  if (function == kTaskStart || function == kTaskEnd) {
    Log(device, device.StreamOfSerial(serial), function == kTaskStart, log.ticks,
        {.id = static_cast<uint16_t>(serial),
         .id_high = static_cast<uint16_t>(serial >> 16),
         .type = SqeTypeOf(log.head)});
  } else if (function != wire::kBlockStart && function != wire::kBlockEnd &&
             function != kFusedStart && function != kFusedEnd) {
    ++context_.losses[Loss::kUnknownRecords];
  }
}

void ChannelReader::ReadHwtsLog(Device& device, const wire::HwtsLog& log) {
  using enum wire::HwtsKind;
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].log.Missing(SequenceOf(log));
  const wire::HwtsKind kind = KindOf(log);
  if (kind == kStart || kind == kEnd) {
    Log(device, device.streams[PlainStream(wire::IdMode::kClassic, log.stream)], kind == kStart,
        log.ticks, {.id = log.task});
  } else if (kind != kBlockStart && kind != kBlockEnd) {
    ++context_.losses[Loss::kUnknownRecords];
  }
}

void ChannelReader::ReadFftsPmu(Device& device, const wire::FftsPmu& pmu) {
  const wire::StarsHead& head = pmu.head;
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].pmu.Missing(SequenceOf(head));
  const wire::Function function = FunctionOf(head);
  if (function != wire::Function::kContextPmu && function != wire::Function::kBlockPmu) {
    ++context_.losses[Loss::kUnknownRecords];
    return;
  }
  const wire::TaskIds ids = DecodeIds(devices_.id_mode.get(), head.stream_word, head.task_word);
  if (!std::exchange(device.has_counters, true)) device.first_counter_ticks = pmu.end_ticks;
  wire::PmuOrigin origin = DecodePmuOrigin(head);
  if (device.chip->vector == core::kNone) origin.vector = origin.mixed = false;
  device.streams[ids.stream].counters.Add(
      {pmu.end_ticks, {pmu.cycles, LoadSlots(pmu.counters)}, origin, ids.task}, context_.losses);
}

void ChannelReader::ReadSerialPmu(Device& device, const wire::SerialPmu& pmu) {
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].pmu.Missing(SequenceOf(pmu.head));
  if (const wire::Function function = FunctionOf(pmu.head);
      function != wire::Function::kSerialPmu) {
    // The records of single blocks add nothing to those of whole sides.
    context_.losses[Loss::kUnknownRecords] += function != wire::Function::kBlockPmu;
    return;
  }
  if (!std::exchange(device.has_counters, true)) device.first_counter_ticks = pmu.end_ticks;
  const wire::PmuOrigin origin = DecodePmuOrigin(pmu);
  const uint64_t ticks = pmu.end_ticks - std::min(+pmu.start_ticks, +pmu.end_ticks);
  device.StreamOfSerial(pmu.head.serial)
      .counters.Add({.end = pmu.end_ticks,
                     .counters = Keep(device, origin.vector, pmu.cycles, pmu.counters),
                     .origin = origin,
                     .id = static_cast<uint16_t>(pmu.head.serial),
                     .time = HundredthsOfUs(ticks, device.info.counter_hz)},
                    context_.losses);
}

CoreCounters ChannelReader::Keep(const Device& device, bool vector, uint64_t cycles,
                                 const void* counters) const {
  const auto all = Load<std::array<uint64_t, 10>>(counters);
  CoreCounters kept{cycles};
  std::ranges::transform(state_[device.id].kept_slots[vector], kept.events.begin(),
                         [&](uint8_t slot) { return all[slot]; });
  return kept;
}

void ChannelReader::ReadAicorePmu(Device& device, const wire::AicorePmu& pmu) {
  context_.losses[Loss::kDeviceSequenceGaps] += state_[device.id].pmu.Missing(SequenceOf(pmu));
  device.has_counters = true;
  device.streams[PlainStream(wire::IdMode::kClassic, pmu.stream)].untimed_counters.Add(
      pmu.task, {pmu.cycles, LoadSlots(pmu.counters)});
}

void ChannelReader::ReadSample(Device& device, const wire::CoreSample& sample) {
  const uint32_t clock = MonotonicClock(device.id);
  const int64_t period_ns = int64_t{device.info.sample_period_ms} * 1'000'000;
  if (context_.clocks[clock].empty()) {
    // Nothing ties this clock to the host's. The first sample comes a period after the start.
    const int64_t start_ns = std::min(context_.capture.start_ns, Context::kEndOfTime);
    context_.clocks[clock].Add({clock, 0, sample.time_ns, start_ns + period_ns, 1e9});
  }
  GiveSample(device, sample.core, sample.time_ns, context_.HostNs(clock, sample.time_ns),
             {sample.cycles, LoadSlots(sample.counters)});
}

void ChannelReader::ReadWideSample(Device& device, const wire::WideCoreSample& sample) {
  const int64_t host_ns = context_.HostNs(device.id, sample.ticks);
  const bool vector = sample.core >= device.chip->first_vector_core;
  GiveSample(device, sample.core, host_ns, host_ns,
             Keep(device, vector, sample.cycles, sample.counters));
}

void ChannelReader::GiveSample(Device& device, uint8_t core, uint64_t device_ns, int64_t host_ns,
                               const CoreCounters& counters) {
  const DeviceInfo& info = device.info;
  const auto [previous, first] = state_[device.id].sample_ns.try_emplace(core);
  const bool timed = !first && device_ns > previous->second;
  const double us =
      timed ? static_cast<double>(device_ns - previous->second) / 1e3 : info.sample_period_ms * 1e3;
  previous->second = device_ns;

  const auto changes = device.frequencies.From(0);
  const auto next = std::ranges::partition_point(changes, [&](const Device::Frequency& change) {
    return context_.HostNs(device.id, change.ticks) <= host_ns;
  });
  const uint32_t mhz = next == changes.begin() ? info.core_mhz : std::prev(next)->mhz;
  const uint32_t first_vector = device.chip->first_vector_core;
  const bool vector = device.chip->has_vector_cores() && core >= first_vector;
  context_.sink.OnCoreSample({
      .device = device.id,
      .side = vector ? CoreSide::kVector : CoreSide::kCube,
      .core = uint32_t{core} - (vector ? first_vector : 0U),
      .host_ns = host_ns,
      .mhz = mhz,
      .utilization = us * mhz > 0 ? 100 * static_cast<double>(counters.cycles) / (us * mhz) : 0,
      .counters = counters,
  });
}

void ChannelReader::ReadL2(Device& device, const wire::L2Cache& record) {
  device.has_l2 = true;
  device.streams[PlainStream(ModeOf(device), record.stream)].l2.Add(
      record.task, DecodeL2(device.chip->l2, LoadSlots(record.counters)));
}

void ChannelReader::ReadSocPmu(Device& device, const wire::SocPmu& record) {
  if (record.unit != kL2Unit) return;
  const wire::TaskIds ids = DecodeIds(devices_.id_mode.get(), record.stream, record.task);
  device.has_l2 = true;
  device.streams[ids.stream].l2.Add(ids.task,
                                    DecodeL2(device.chip->l2, LoadSlots(record.counters)));
}

void ChannelReader::ReadSerialSocPmu(Device& device, const wire::SerialSocPmu& record) {
  if (record.unit != kL2Unit) return;
  device.has_l2 = true;
  device.StreamOfSerial(record.serial)
      .l2.Add(static_cast<uint16_t>(record.serial),
              DecodeL2(device.chip->l2, LoadSlots(record.counters)));
}

void ChannelReader::ReadFrequencies(Device& device, const wire::FrequencyChanges& changes) {
  constexpr size_t kMaxKept = 1 << 16;
  if (changes.kind != 0) return;
  for (size_t i = 0; i < std::min<size_t>(changes.count, std::size(changes.entries)); ++i) {
    const wire::FrequencyChanges::Entry entry = changes.entries[i];
    if (entry.value == 0) continue;
    device.frequencies.Push(Device::Frequency{entry.ticks, entry.value});
    context_.sink.OnFrequency({device.id, context_.HostNs(device.id, entry.ticks), entry.value});
  }
  device.frequencies.Sort();
  if (device.frequencies.size() > kMaxKept) device.frequencies.Pop(kMaxKept / 2);
}

void ChannelReader::ReadTrack(Device& device,
                              const std::array<uint8_t, wire::kTrackBytes>& record) {
  constexpr uint16_t kAicpuTask = 1;
  constexpr uint8_t kStarted = 1, kEnded = 2;
  constexpr size_t kMaxFlips = 4096;
  constexpr wire::TrackType kOldFlip{13};
  const auto stream_of = [&](uint16_t word) { return PlainStream(ModeOf(device), word); };
  const auto head = Load<wire::TrackHead>(record.data());
  if (head.type == wire::TrackType::kMark && device.chip->has_serials()) {
    const auto mark = Load<wire::SerialTrackMark>(record.data());
    device.marks.Add({.head = head, .index = mark.index, .model = mark.model, .tag = mark.tag},
                     mark.stream);
  } else if (head.type == wire::TrackType::kBlocks && device.chip->has_serials()) {
    const auto blocks = Load<wire::SerialTrackBlocks>(record.data());
    device.StreamOfSerial(blocks.serial)
        .block_dims.Add(static_cast<uint16_t>(blocks.serial), +blocks.block_dim);
  } else if (head.type == wire::TrackType::kMark) {
    const auto mark = Load<wire::TrackMark>(record.data());
    device.marks.Add(mark, stream_of(mark.stream));
  } else if (head.type == wire::TrackType::kFlip) {
    const auto flip = Load<wire::TrackFlip>(record.data());
    Stream& stream = device.streams[stream_of(flip.stream)];
    if (stream.flips.size() < kMaxFlips) stream.flips.Push(+head.ticks);
    if (flip.number == wire::kDestroyFlip) {
      stream.destructions.OnDevice(head.ticks, context_.waits);
    }
  } else if (head.type == wire::TrackType::kBlocks) {
    const auto blocks = Load<wire::TrackBlocks>(record.data());
    device.streams[stream_of(blocks.stream)].block_dims.Add(blocks.task, +blocks.block_dim);
  } else if (head.type == wire::TrackType::kTaskState) {
    // Other chips have these tasks in their task log.
    const auto state = Load<wire::TrackTaskState>(record.data());
    if (!device.chip->aicpu_tasks_in_track || state.task_type != kAicpuTask) return;
    if (state.state != kStarted && state.state != kEnded) return;
    Log(device, device.streams[stream_of(state.stream) + Streams::kAicpuLane],
        state.state == kStarted, head.ticks, {.id = state.task, .type = kAicpuTask});
  } else if (head.type != wire::TrackType::kCopy && head.type != kOldFlip) {
    ++context_.losses[Loss::kUnknownRecords];
  }
}

void ChannelReader::ReadAicpu(Device& device,
                              const std::array<uint8_t, reporter::kAdditionalBytes>& record) {
  using reporter::Is;
  constexpr uint32_t kLastSkippedType = 6;  // Data queues and the like.
  const reporter::Head head = Load<reporter::InfoHead>(record.data()).head;
  const Bytes payload = Bytes(record).subspan(sizeof(reporter::InfoHead));
  if (Is<wire::AicpuOperator>(head)) {
    return ReadAicpuOperator(device, Load<wire::AicpuOperator>(payload.data()));
  }
  if (device.chip->has_serials() && head.level == kLevelAicpu && head.type > kLastSkippedType) {
    ++context_.losses[Loss::kUnknownRecords];  // Its collectives have layouts that we do not know.
    return;
  }
  if (Is<wire::AicpuCollective>(head)) {
    device.aicpu_collectives.OnRecord(Load<wire::AicpuCollective>(payload.data()));
  } else if (Is<wire::AicpuCollectiveEdge>(head)) {
    device.aicpu_collectives.OnRecord(Load<wire::AicpuCollectiveEdge>(payload.data()));
  } else if (Is<wire::AicpuCollectiveTasks>(head)) {
    const auto pair = Load<wire::AicpuCollectiveTasks>(payload.data());
    for (const auto& task : pair.tasks) ReadDeviceMadeTask(device, task);
  } else if (head.level == 0) {
    ReadAicpuStrings(AsText(payload));
  } else if (!Is<wire::AicpuFlip>(head) &&
             (head.level != kLevelAicpu || head.type > kLastSkippedType)) {
    ++context_.losses[Loss::kUnknownRecords];
  }
}

void ChannelReader::ReadAicpuOperator(Device& device, const wire::AicpuOperator& op) {
  const wire::TaskIds ids = DecodeIds(ModeOf(device), op.stream_word, op.task_word);
  const uint32_t lane = device.chip->aicpu_tasks_in_track ? Streams::kAicpuLane : 0;
  device.has_aicpu = true;
  device.streams[ids.stream + lane].aicpu.Add(
      ids.task, {.start_ns = context_.HostNs(device.id, op.run_start_ticks),
                 .compute_us = Elapsed(op.compute_start_us, op.copy_start_us),
                 .copy_us = Elapsed(op.copy_start_us, op.copy_end_us),
                 .dispatch_us = op.dispatch_us,
                 .total_us = op.total_us});
}

void ChannelReader::ReadDeviceMadeTask(Device& device,
                                       const wire::AicpuCollectiveTasks::Task& task) {
  if (task.group == 0) return;
  const CollectiveTask detail{
      .type = context_.names.Name(task.name),
      .plane = task.plane,
      .local_rank = task.local_rank,
      .remote_rank = task.remote_rank,
      .transport = Widen(task.transport),
      .link = Widen(task.link),
      .data_type = Widen(task.data_type),
      .reduce_op = Widen(task.reduce_op),
      .notify_id = task.notify_id,
      .bytes = task.bytes == UINT64_MAX ? 0 : task.bytes,
  };
  device.streams[PlainStream(ModeOf(device), task.stream)].device_made.Add(
      static_cast<uint16_t>(task.task), {task.group, task.ranks, detail});
}

// Each record has whole names. CANN 8.5 parts them with colons and later releases with commas, and
// a name can contain the other sign. So both readings are kept; no id refers to the wrong one.
void ChannelReader::ReadAicpuStrings(std::string_view list) {
  constexpr std::string_view kPrefix = "###drv_hashdata###";
  if (list.starts_with(kPrefix)) list.remove_prefix(kPrefix.size());
  const std::string names(list.substr(0, list.find('\0')));
  for (const char delimiter : {',', ':'}) {
    for (const absl::string_view name : absl::StrSplit(names, delimiter, absl::SkipEmpty())) {
      // The device is an Arm, whose characters are unsigned.
      context_.names.AddString(StringId<unsigned char>(Std(name)), Std(name));
    }
  }
}

}  // namespace aclprof
