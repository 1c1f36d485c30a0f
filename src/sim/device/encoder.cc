#include "sim/device/encoder.h"

#include "sim/switchboard.h"

namespace aclprof::sim {
namespace {

using wire::Function;

constexpr uint16_t kFftsCube = 0, kFftsVector = 1, kFftsPlus = 4, kFftsOneCore = 5;
constexpr uint16_t kOverflowBit = 1 << 10;

struct IdWords {
  uint16_t stream;
  uint16_t task;
};

// Successive tasks take turns with the codings of their mode, so every run exercises all of them.
IdWords CodeIds(TaskId id, bool expanded, bool never_swapped) {
  const auto words = [](int s, int t) {
    return IdWords{static_cast<uint16_t>(s), static_cast<uint16_t>(t)};
  };
  if (expanded && id.task % 2 == 1) {
    if (never_swapped) return words(0x8000 | id.stream, id.task);
    return words(0x8000 | id.task, id.stream | (id.task & 0x8000));
  }
  if (!expanded && id.task % 3 == 1) {
    return words(id.stream | 0x1000 | (id.task & 0xE000), id.task & 0x1FFF);
  }
  if (!expanded && id.task % 3 == 2) {
    return words(0x2000 | (id.task & 0x0FFF), id.stream | (id.task & 0xF000));
  }
  return {id.stream, id.task};
}

uint16_t SubtaskType(const Task& task) { return (task.mixed() ? 6 : 0) + task.vector_leads(); }

uint16_t SubtaskType(Sqe sqe) {
  return sqe == Sqe::kNotifyWait ? 3 : sqe == Sqe::kNotifyRecord ? 4 : 8;
}

// A chip with serial numbers also numbers the kinds of task anew, and has no events of its own.
wire::SerialHead SerialHead(Function function, TaskId id, Sqe sqe, const Feed& feed) {
  constexpr int kRenumbered[] = {0, 5, 1, 3, 6, 7};
  const auto old = static_cast<size_t>(sqe);
  const int type = old < std::size(kRenumbered) ? kRenumbered[old] : static_cast<int>(old);
  return {
      static_cast<uint16_t>(static_cast<int>(function) | feed.rolling_counter() << 6 | type << 10),
      wire::kMagic, id.serial()};
}

// Records are packed, so their counters cannot be passed by reference.
template <typename Record>
void FillCounters(Record& record, const Counts& counts, const Events& events, uint32_t parts = 1,
                  uint32_t part = 0) {
  for (size_t i = 0; i < events.size(); ++i) {
    record.counters[i] = Share(counts.Of(events[i]), parts, part);
  }
}

}  // namespace

wire::StarsHead Encoder::Head(uint8_t function, TaskId id, Sqe sqe, const Feed& feed) const {
  const bool never_swapped = sqe == Sqe::kPlaceholder || sqe == Sqe::kEventRecord;
  const IdWords words = CodeIds(id, settings_.expanded_ids, never_swapped);
  return {.bits = static_cast<uint16_t>(function | feed.rolling_counter() << 6 |
                                        static_cast<int>(sqe) << 10),
          .magic = wire::kMagic,
          .stream_word = words.stream,
          .task_word = words.task};
}

void Encoder::TaskEdge(TaskId id, Sqe sqe, Nanos time, bool end, Feed& feed) const {
  if (has_serials()) {
    feed.Add(
        wire::SerialLog{SerialHead(end ? Function::kTaskEnd : Function::kTaskStart, id, sqe, feed),
                        clock_.Ticks(time)});
  } else if (settings_.chip.stars()) {
    wire::StarsLog record{.head = Head(end, id, sqe, feed)};
    record.head.ticks = clock_.Ticks(time);
    feed.Add(record);
  } else {
    feed.Add(wire::HwtsLog{.bits = static_cast<uint8_t>(end | feed.rolling_counter() << 4),
                           .task_type = static_cast<uint8_t>(sqe),
                           .magic = wire::kMagic,
                           .task = id.task,
                           .ticks = clock_.Ticks(time),
                           .stream = id.stream});
  }
}

void Encoder::SubtaskEdge(const Span& span, bool end, Feed& feed) const {
  const Task& task = *span.launch.task;
  const bool part = span.part != Span::kWhole;
  const auto function = static_cast<uint8_t>(end ? Function::kSubtaskEnd : Function::kSubtaskStart);
  wire::StarsLog record{.head = Head(function, span.launch.id, task.type.sqe, feed)};
  record.head.ticks = clock_.Ticks(end ? span.end : span.start);
  record.head.subtask_bits =
      part ? SubtaskType(task.collective->parts[span.part].type.sqe) : SubtaskType(task);
  record.head.context = part ? span.part : 0;
  record.head.ffts_bits = kFftsPlus << 13;
  feed.Add(record);
}

void Encoder::Pmu(const Span& span, const PmuSetup& setup, Feed& feed) const {
  if (has_serials()) return SerialPmu(span, setup, feed);
  if (settings_.chip.stars()) return StarsPmu(span, setup, feed);
  const Counts& counts = span.launch.task->cube;
  wire::AicorePmu record{.bits = static_cast<uint8_t>(feed.rolling_counter() << 4),
                         .task = span.launch.id.task,
                         .cycles = counts.cycles,
                         .stream = span.launch.id.stream};
  FillCounters(record, counts, setup.cube_events);
  feed.Add(record);
}

// A context record for the leading kind of core, and a block record for each block of the other.
// Profiling by block adds one for each block of the leading kind.
void Encoder::StarsPmu(const Span& span, const PmuSetup& setup, Feed& feed) const {
  const Task& task = *span.launch.task;
  const bool one_side = settings_.chip.facts->vector == core::kNone;
  const auto record_for = [&](Function function, bool vector, uint32_t parts, uint32_t part) {
    const Counts& counts = vector ? task.vector : task.cube;
    wire::FftsPmu record{
        .head = Head(static_cast<uint8_t>(function), span.launch.id, task.type.sqe, feed),
        .cycles = Share(counts.cycles, parts, part),
        .start_ticks = clock_.Ticks(span.start),
        .end_ticks = clock_.Ticks(span.end)};
    const uint16_t type = task.mixed() ? kFftsPlus : vector ? kFftsVector : kFftsCube;
    record.head.subtask_bits = one_side ? 0 : SubtaskType(task);
    record.head.ffts_bits = (one_side ? kFftsOneCore : type) << 13;
    FillCounters(record, counts, vector ? setup.vector_events : setup.cube_events, parts, part);
    return record;
  };
  const bool vector = task.vector_leads() && !one_side;
  if (vector ? setup.vector : setup.cube) {
    wire::FftsPmu record = record_for(Function::kContextPmu, vector, 1, 0);
    if ((vector ? task.vector : task.cube).overflow) record.head.subtask_bits |= kOverflowBit;
    feed.Add(record);
  }
  const auto add_blocks = [&](bool on_vector) {
    const Counts& counts = on_vector ? task.vector : task.cube;
    if (!(on_vector ? setup.vector : setup.cube) || counts.cycles == 0) return;
    const uint32_t cores = on_vector ? settings_.chip.vector_cores : settings_.chip.cube_cores;
    for (uint32_t block = 0; block < counts.blocks; ++block) {
      wire::FftsPmu record = record_for(Function::kBlockPmu, on_vector, counts.blocks, block);
      record.head.ffts_bits |= (on_vector ? 1 : 0) | (block % cores) << 1;
      record.block = block;
      feed.Add(record);
    }
  };
  if (setup.all_blocks) add_blocks(vector);
  if (task.mixed()) add_blocks(!vector);
}

// A record for each kind of core that ran, which spans the time that those cores were busy.
void Encoder::SerialPmu(const Span& span, const PmuSetup& setup, Feed& feed) const {
  using Pmu = wire::SerialPmu;
  const Task& task = *span.launch.task;
  const ChipModel& chip = settings_.chip;
  for (const bool master : {true, false}) {
    const bool vector = master == task.vector_leads();
    const Counts& counts = vector ? task.vector : task.cube;
    if (!(vector ? setup.vector : setup.cube) || counts.blocks == 0) continue;
    const uint32_t cores = vector ? chip.vector_cores : chip.cube_cores;
    const uint32_t waves = (counts.blocks + cores - 1) / cores;
    const double busy_ns =
        1e3 * static_cast<double>(counts.cycles) / chip.mhz / counts.blocks * waves;
    const auto busy =
        static_cast<Nanos>(std::min(busy_ns, static_cast<double>(span.end - span.start)));
    Pmu record{.head = SerialHead(Function::kSerialPmu, span.launch.id, task.type.sqe, feed),
               .cycles = counts.cycles,
               .flags = static_cast<uint8_t>((master ? Pmu::kMaster : 0) |
                                             (task.mixed() ? Pmu::kMixed : 0) |
                                             (counts.overflow ? Pmu::kOverflow : 0)),
               .core_bits = vector,
               .start_ticks = clock_.Ticks(span.end - busy),
               .end_ticks = clock_.Ticks(span.end)};
    FillCounters(record, counts, vector ? setup.vector_events : setup.cube_events);
    feed.Add(record);
  }
}

void Encoder::Sample(Nanos time, uint8_t core, uint64_t cycles, std::span<const uint64_t> counters,
                     Feed& feed) const {
  const auto add = [&](auto sample) {
    sample.mode = 1;
    sample.cycles = cycles;
    sample.counter_count = counters.size();
    sample.core = core;
    for (size_t i = 0; i < counters.size(); ++i) sample.counters[i] = counters[i];
    feed.Add(sample);
  };
  if (has_serials()) return add(wire::WideCoreSample{.ticks = clock_.Ticks(time)});
  add(wire::CoreSample{.time_ns = static_cast<uint64_t>(clock_.MonotonicNs(time))});
}

void Encoder::L2(const Span& span, const Events& events, Feed& feed) const {
  const auto add = [&](auto record) {
    record.task_type = static_cast<uint16_t>(span.launch.task->type.sqe);
    record.stream = span.launch.id.stream;
    FillCounters(record, span.launch.task->l2, events);
    feed.Add(record);
  };
  const TaskId id = span.launch.id;
  if (has_serials()) return add(wire::SerialSocPmu{.unit = 1, .serial = id.serial()});
  if (feed.channel == driver::Channel::kSocPmu)
    return add(wire::SocPmu{.task = id.task, .unit = 1});
  add(wire::L2Cache{.task = id.task});
}

void Encoder::Frequency(Nanos time, uint32_t mhz, Feed& feed) const {
  feed.Add(wire::FrequencyChanges{.count = 1, .entries = {{clock_.Ticks(time), mhz}}});
}

wire::TrackHead Encoder::TrackHead(wire::TrackType type, Nanos time) const {
  return {.mode = 1, .type = type, .bytes = wire::kTrackBytes, .ticks = clock_.Ticks(time)};
}

void Encoder::Mark(const Span& span, uint16_t tag, Feed& feed) const {
  const Launch& launch = span.launch;
  if (has_serials()) {
    return feed.Add(wire::SerialTrackMark{TrackHead(wire::TrackType::kMark, span.start),
                                          launch.index, launch.model, tag, launch.id.stream,
                                          launch.id.serial()});
  }
  feed.Add(wire::TrackMark{TrackHead(wire::TrackType::kMark, span.start), launch.index,
                           launch.model, launch.id.stream, launch.id.task, tag},
           wire::kTrackBytes);
}

void Encoder::Flip(const Span& span, Feed& feed) const {
  feed.Add(wire::TrackFlip{.head = TrackHead(wire::TrackType::kFlip, span.start),
                           .stream = span.launch.id.stream,
                           .number = static_cast<uint16_t>(span.launch.index),
                           .task = span.launch.id.task},
           wire::kTrackBytes);
}

void Encoder::AicpuState(const Span& span, bool end, Feed& feed) const {
  feed.Add(wire::TrackTaskState{.head = TrackHead(wire::TrackType::kTaskState,
                                                  end ? span.end : span.start),
                                .stream = span.launch.id.stream,
                                .task = span.launch.id.task,
                                .task_type = 1,
                                .state = static_cast<uint8_t>(end ? 2 : 1)},
           wire::kTrackBytes);
}

template <typename Payload>
void Encoder::Aicpu(const Payload& payload, Nanos time, Feed& feed) const {
  feed.Add(reporter::InfoHead{.head = {reporter::kMagic, Payload::kLevel, Payload::kType},
                              .length = sizeof payload,
                              .time = clock_.Ticks(time)});
  feed.Add(payload, reporter::kAdditionalBytes - sizeof(reporter::InfoHead));
}

// The kernel is dispatched in the first tenth of the task, computes, and copies in the last tenth.
void Encoder::AicpuOperator(const Span& span, Feed& feed) const {
  const auto at = [&](int tenths) { return span.start + (span.end - span.start) * tenths / 10; };
  const auto us = [&](int tenths) { return static_cast<uint64_t>(at(tenths) / kMicrosecond); };
  const IdWords words = settings_.chip.facts->scheduler == Scheduler::kStars
                            ? CodeIds(span.launch.id, settings_.expanded_ids, false)
                            : IdWords{span.launch.id.stream, span.launch.id.task};
  Aicpu(wire::AicpuOperator{.stream_word = words.stream,
                            .task_word = words.task,
                            .run_start_us = us(1),
                            .run_start_ticks = clock_.Ticks(at(1)),
                            .compute_start_us = us(1),
                            .copy_start_us = us(9),
                            .copy_end_us = us(10),
                            .run_end_us = us(10),
                            .run_end_ticks = clock_.Ticks(at(10)),
                            .device = device_,
                            .submit_ticks = clock_.Ticks(at(0)),
                            .schedule_ticks = clock_.Ticks(at(0)),
                            .before_run_ticks = clock_.Ticks(at(1)),
                            .after_run_ticks = clock_.Ticks(at(10)),
                            .dispatch_us = static_cast<uint32_t>(us(1) - us(0)),
                            .total_us = static_cast<uint32_t>(us(10) - us(0))},
        span.end, feed);
}

void Encoder::AicpuFlip(const Span& span, Feed& feed) const {
  const Launch& flip = span.launch;
  Aicpu(wire::AicpuFlip{flip.id.stream, flip.id.task, static_cast<uint32_t>(flip.index)},
        span.start, feed);
}

void Encoder::AicpuCollective(const Span& span, Feed& feed) const {
  const Collective& plan = *span.launch.task->collective;
  const TaskId id = span.launch.id;
  Aicpu(wire::AicpuCollective{plan.info, static_cast<uint32_t>(plan.devices.size()), id.stream,
                              id.task},
        span.start, feed);
  for (const bool last : {false, true}) {
    const TaskId part = last ? span.launch.part_ids->back() : span.launch.part_ids->front();
    Aicpu(wire::AicpuCollectiveEdge{id.stream, id.task, part.stream, part.task, last}, span.start,
          feed);
  }
}

void Encoder::AicpuCollectivePart(const Span& span, Feed& feed) const {
  const reporter::HcclTaskInfo& info = span.launch.task->collective->parts[span.part].info;
  const TaskId id = (*span.launch.part_ids)[span.part];
  wire::AicpuCollectiveTasks record{};
  record.tasks[0] = {.name = info.name,
                     .tag = info.tag,
                     .group = info.group,
                     .local_rank = info.local_rank,
                     .remote_rank = info.remote_rank,
                     .ranks = info.ranks,
                     .notify_id = info.notify_id,
                     .time = clock_.Ticks(span.start),
                     .bytes = info.bytes,
                     .task = id.task,
                     .stream = id.stream,
                     .plane = static_cast<uint16_t>(info.plane),
                     .reduce_op = static_cast<uint8_t>(info.reduce_op),
                     .data_type = static_cast<uint8_t>(info.data_type),
                     .link = static_cast<uint8_t>(info.link),
                     .transport = static_cast<uint8_t>(info.transport)};
  Aicpu(record, span.start, feed);
}

namespace {
struct StringsPayload {
  static constexpr uint32_t kLevel = 0, kType = 0;
  char text[reporter::kAdditionalBytes - sizeof(reporter::InfoHead)];
};
}  // namespace

// A record is cut between two names, and has no delimiter at its end.
void Encoder::AicpuStrings(const std::set<uint64_t>& ids, Feed& feed) const {
  const char* const delimiter = settings_.release == Release::k85 ? ":" : ",";
  std::vector<std::string> lists;
  for (const uint64_t id : ids) {
    const std::string name = switchboard::TextOf(id);
    if (lists.empty()) {
      lists.push_back("###drv_hashdata###" + name);
    } else if (lists.back().size() + 1 + name.size() > sizeof(StringsPayload)) {
      lists.push_back(name);
    } else {
      lists.back().append(delimiter).append(name);
    }
  }
  for (const std::string& list : lists) {
    StringsPayload payload{};
    list.copy(payload.text, sizeof payload);
    Aicpu(payload, 0, feed);
  }
}

void Encoder::Unknown(Feed& feed) const {
  if (feed.channel == driver::Channel::kTrack) {
    feed.Add(TrackHead(static_cast<wire::TrackType>(99), 0), wire::kTrackBytes);
  } else if (has_serials()) {
    feed.Add(wire::SerialLog{SerialHead(Function{63}, {}, Sqe::kCube, feed)});
  } else if (settings_.chip.stars()) {
    feed.Add(wire::StarsLog{.head = Head(63, {}, Sqe::kCube, feed)});
  } else {
    feed.Add(wire::HwtsLog{.bits = static_cast<uint8_t>(7 | feed.rolling_counter() << 4),
                           .magic = wire::kMagic});
  }
}

}  // namespace aclprof::sim
