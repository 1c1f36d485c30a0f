#include <algorithm>

#include "ascend/chips.h"
#include "ascend/directory/feeds.h"
#include "ascend/layout/wire.h"

namespace aclprof::vendor {
namespace {

using driver::Channel;

// A record whose task's end was lost waits only until one of so many after it can go.
constexpr size_t kLookAhead = 32;
// The bits of a task id that every coding keeps together in one of the two id words.
constexpr uint16_t kPlainIdBits = 0x0FFF;

template <size_t kOffset>
uint64_t TicksAt(const uint8_t* record) {
  return Load<uint64_t>(record + kOffset);
}

uint64_t AtOnce(const uint8_t*) { return 0; }

TimedStream::TicksOf TicksFunction(Channel channel, const DeviceInfo& device) {
  if (FindSampleChannel(channel) != nullptr) return TicksAt<offsetof(Reading, time)>;
  switch (channel) {
    case Channel::kTrack:
    case Channel::kHwtsLog:
    case Channel::kStarsLog:
      return TicksAt<offsetof(wire::StarsHead, ticks)>;
    case Channel::kFftsPmu:
      return TicksAt<offsetof(wire::FftsPmu, end_ticks)>;
    case Channel::kFftsSamples:
      if (FactsOf(device.chip).has_serials()) return TicksAt<offsetof(wire::WideCoreSample, ticks)>;
      [[fallthrough]];
    case Channel::kAicorePmu:
      return device.sample_period_ms != 0 ? TicksAt<offsetof(wire::CoreSample, time_ns)> : AtOnce;
    case Channel::kFrequency:
      return TicksAt<offsetof(wire::FrequencyChanges, entries)>;
    case Channel::kAicpu:
      return TicksAt<offsetof(reporter::InfoHead, time)>;
    default:
      return AtOnce;
  }
}

// Where the task id is in a record that has no time, or 0.
size_t UntimedTaskOffset(Channel channel, const DeviceInfo& device) {
  if (channel == Channel::kL2Cache) return offsetof(wire::L2Cache, task);
  if (channel == Channel::kSocPmu) return offsetof(wire::SocPmu, task);
  const bool per_task = channel == Channel::kAicorePmu && device.sample_period_ms == 0;
  return per_task ? offsetof(wire::AicorePmu, task) : 0;
}

bool IsTaskLog(Channel channel) {
  return channel == Channel::kStarsLog || channel == Channel::kHwtsLog;
}

}  // namespace

void DeviceFeed::Add(Channel channel, SliceReader slices, const SampleOrigin& origin) {
  const size_t task_offset = UntimedTaskOffset(channel, device_);
  (task_offset != 0 ? untimed_ : timed_)
      .push_back({channel,
                  TimedStream(std::move(slices), ChannelFramer(channel, device_, origin),
                              TicksFunction(channel, device_)),
                  task_offset});
}

uint64_t DeviceFeed::FirstTaskTicks() const {
  for (const Stream& stream : timed_) {
    if (IsTaskLog(stream.channel) && !stream.records.done()) return stream.records.due_ticks();
  }
  return 0;
}

void DeviceFeed::Start(const ClockAnchor& anchor, const std::optional<ClockAnchor>& sample_anchor,
                       const ClockAnchor& host_anchor) {
  for (Stream& stream : timed_) {
    const SampleChannel* system = FindSampleChannel(stream.channel);
    const bool sampled =
        system != nullptr || RecordBytes(stream.channel, device_) == sizeof(wire::CoreSample);
    const ClockAnchor from_first{0, 0, stream.records.due_ticks(), anchor.host_ns, 1e9};
    stream.pace = Pace(sampled ? sample_anchor.value_or(from_first) : anchor);
    if (system != nullptr && system->on_host_clock()) stream.pace = Pace(host_anchor);
  }
}

int64_t DeviceFeed::DueNs() const {
  int64_t ns = kNeverNs;
  for (const Stream& stream : timed_)
    ns = std::min(ns, stream.pace.ToNs(stream.records.due_ticks()));
  return ns;
}

void DeviceFeed::GiveUpTo(int64_t ns, bool skim, RecordSink& sink) {
  for (Stream& stream : timed_) {
    const uint64_t last = stream.pace.ToTicks(ns);
    const bool lasting = stream.channel == Channel::kTrack || stream.channel == Channel::kFrequency;
    while (stream.records.due_ticks() <= last) {
      const Bytes run = stream.records.Run(last);
      if (!untimed_.empty() && IsTaskLog(stream.channel)) NoteTaskEnds(stream.channel, run);
      if (!skim || lasting) sink.OnChannel(device_.id, stream.channel, run);
      stream.records.Pop(run);
    }
  }
  for (Stream& stream : untimed_) GiveUntimed(stream, skim, sink);
}

void DeviceFeed::NoteTaskEnds(Channel log, Bytes records) {
  const bool serials = FactsOf(device_.chip).has_serials();
  const size_t size = RecordBytes(log, device_);
  for (size_t at = 0; at < records.size(); at += size) {
    const auto head = Load<wire::StarsHead>(&records[at]);  // An HwtsLog has its task there too.
    const bool stars = log == Channel::kStarsLog;
    if ((head.bits & (stars ? 0x3F : 0x07)) != static_cast<int>(wire::Function::kTaskEnd)) continue;
    // The low half of a serial number lies in the first word.
    const bool swapped =
        serials || (stars && (head.stream_word & 0x1000) == 0 && (head.stream_word & 0xA000) != 0);
    const uint16_t task = (swapped ? head.stream_word : head.task_word) & kPlainIdBits;
    for (Stream& stream : untimed_) ++stream.ended[task];
  }
}

// Counters without a time go when their task has ended, as they would from a live channel.
void DeviceFeed::GiveUntimed(Stream& stream, bool skim, RecordSink& sink) {
  const bool log_is_over = DueNs() == kNeverNs;
  const size_t size = RecordBytes(stream.channel, device_);
  while (!stream.records.done()) {
    const Bytes ahead = stream.records.Run(0, kLookAhead);
    size_t end = log_is_over ? ahead.size() : 0;
    for (size_t at = 0; end == 0 && at < ahead.size(); at += size) {
      const auto task =
          stream.ended.find(Load<uint16_t>(&ahead[at + stream.task_offset]) & kPlainIdBits);
      if (task == stream.ended.end()) continue;
      if (--task->second == 0) stream.ended.erase(task);
      end = at + size;
    }
    if (end == 0) break;
    if (!skim) sink.OnChannel(device_.id, stream.channel, ahead.first(end));
    stream.records.Pop(ahead.first(end));
  }
  stream.ended.clear();  // What is left had no counters.
}

uint64_t DeviceFeed::bytes_read() const {
  uint64_t bytes = 0;
  for (const Stream& stream : timed_) bytes += stream.records.bytes_read();
  for (const Stream& stream : untimed_) bytes += stream.records.bytes_read();
  return bytes;
}

}  // namespace aclprof::vendor
