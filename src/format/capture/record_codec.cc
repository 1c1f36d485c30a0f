#include "format/capture/record_codec.h"

#include <utility>

#include "format/wire.h"

namespace aclprof {
namespace {

using reporter::Call;

// Every report has a time here, and a range has its end right after.
constexpr size_t kTimeOffset = offsetof(reporter::InfoHead, time);
constexpr size_t kTrackStream = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, stream);
constexpr size_t kTrackTask = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, task);
constexpr size_t kMaxReportBytes = 0xFFFF;

size_t TimeBytes(Call call, size_t size) {
  return call == Call::kApi && size >= sizeof(reporter::Api) ? 16 : 8;
}

bool IsTrack(Call call, const uint8_t* record, size_t size) {
  return call == Call::kCompact && size >= kTrackTask + 2 &&
         reporter::Is<reporter::TaskTrack>(Load<reporter::Head>(record));
}

// How the 64-bit words of a channel's records are stored.
struct WordRoles {
  uint32_t times = 0;      // A bit per word: as a difference from the time before it.
  uint32_t counts = 0;     // A bit per word: as a varint.
  int rolling_shift = -1;  // If the first word has a rolling counter, where; it also has a task id.
};

WordRoles RolesOf(driver::Channel channel, size_t record_bytes) {
  using enum driver::Channel;
  switch (channel) {
    case kStarsLog:
      return {.times = 0x2, .rolling_shift = 6};
    case kHwtsLog:
      return {.times = 0x2, .rolling_shift = 4};
    case kFftsPmu:
      return {.times = 0xC000, .counts = 0x3FF0, .rolling_shift = 6};
    case kAicorePmu:
      if (record_bytes == sizeof(wire::AicorePmu)) return {.counts = 0xFF4, .rolling_shift = 4};
      [[fallthrough]];
    case kFftsSamples:
      return {.times = 0x400, .counts = 0x3FE};
    case kTrack:
      return {.times = 0x2};
    case kL2Cache:
      return {.counts = 0x1FE};
    case kSocPmu:
      return {.counts = 0x3FC};
    default:
      return {};
  }
}

// Adds (`sign` 1) or subtracts (-1) the task id and rolling counter of `other`, each in its field.
uint64_t Offset(uint64_t word, uint64_t other, int sign, int rolling_shift) {
  for (const uint64_t field : {uint64_t{0xFFFF} << 48, uint64_t{0xF} << rolling_shift}) {
    word = (word & ~field) | (((word & field) + sign * (other & field)) & field);
  }
  return word;
}

bool HasBit(uint32_t bits, size_t index) { return index < 32 && (bits >> index & 1) != 0; }

}  // namespace

void ReportEncoder::Add(Call call, Bytes record) {
  const size_t time_bytes = TimeBytes(call, record.size());
  uint8_t* times = times_.Reserve(2 * kMaxVarintBytes);
  for (size_t at = kTimeOffset; at < kTimeOffset + time_bytes; at += 8) {
    const auto time = Load<uint64_t>(record.data() + at);
    times = PutVarint(times, ZigZag(time - time_));
    time_ = time;
  }
  times_.Commit(times);

  uint8_t* body = PutVarint(bodies_.Reserve(kMaxVarintBytes + record.size()),
                            record.size() << 2 | static_cast<uint8_t>(call));
  std::memcpy(body, record.data(), kTimeOffset);
  bodies_.Commit(
      std::copy(record.begin() + kTimeOffset + time_bytes, record.end(), body + kTimeOffset));
  if (IsTrack(call, record.data(), record.size())) {
    uint16_t& last = last_task_[record[kTrackStream] % last_task_.size()];
    const auto task = Load<uint16_t>(record.data() + kTrackTask);
    Store<uint16_t>(body + kTrackTask - time_bytes, task - last);
    last = task;
  }
}

void ReportEncoder::MoveTo(Column& out) {
  for (Column* column : {&bodies_, &times_}) {
    out.Blob(column->bytes());
    column->clear();
  }
  time_ = 0;
  last_task_ = {};
}

bool DecodeReports(Bytes section, RecordSink& sink) {
  Cursor columns(section);
  Cursor bodies(columns.Blob());
  Cursor times(columns.Blob());
  uint64_t time = 0;
  std::array<uint16_t, 64> last_task{};
  uint8_t record[kMaxReportBytes];

  while (!bodies.done()) {
    const uint64_t lead = bodies.Number();
    const auto call = static_cast<Call>(lead & 3);
    const size_t size = lead >> 2;
    if (size < sizeof(reporter::InfoHead) || size > kMaxReportBytes) return false;
    const size_t time_bytes = TimeBytes(call, size);
    const Bytes body = bodies.Raw(size - time_bytes);
    if (!bodies.ok()) return false;

    std::memcpy(record, body.data(), kTimeOffset);
    for (size_t at = kTimeOffset; at < kTimeOffset + time_bytes; at += 8) {
      Store(record + at, time += UnZigZag(times.Number()));
    }
    std::copy(body.begin() + kTimeOffset, body.end(), record + kTimeOffset + time_bytes);
    if (IsTrack(call, record, size)) {
      uint16_t& last = last_task[record[kTrackStream] % last_task.size()];
      Store(record + kTrackTask, last += Load<uint16_t>(record + kTrackTask));
    }
    sink.OnReport(call, false, {record, size});
  }
  return columns.ok() && times.ok();
}

void EncodeChannel(uint32_t device, driver::Channel channel, size_t record_bytes, Bytes records,
                   Column& out) {
  const WordRoles roles = RolesOf(channel, record_bytes);
  const size_t words = record_bytes / 8;
  Column fixed;
  Column numbers;
  uint8_t* next_fixed = fixed.Reserve(records.size());
  uint8_t* next_number = numbers.Reserve(records.size() / 8 * kMaxVarintBytes);
  uint64_t time = 0;
  uint64_t first = 0;

  for (size_t at = 0; at + record_bytes <= records.size(); at += record_bytes) {
    for (size_t i = 0; i < words; ++i) {
      auto word = Load<uint64_t>(records.data() + at + 8 * i);
      if (HasBit(roles.times, i)) {
        next_number = PutVarint(next_number, ZigZag(word - std::exchange(time, word)));
      } else if (HasBit(roles.counts, i)) {
        next_number = PutVarint(next_number, word);
      } else {
        if (i == 0 && roles.rolling_shift >= 0) {
          word = Offset(word, std::exchange(first, word), -1, roles.rolling_shift);
        }
        Store(next_fixed, word);
        next_fixed += 8;
      }
    }
  }
  fixed.Commit(next_fixed);
  numbers.Commit(next_number);

  out.Number(device);
  out.Number(static_cast<uint32_t>(channel));
  out.Number(record_bytes);
  out.Blob(fixed.bytes());
  out.Blob(numbers.bytes());
}

bool DecodeChannel(Bytes section, RecordSink& sink) {
  Cursor columns(section);
  const uint64_t device = columns.Number();
  const auto channel = static_cast<driver::Channel>(columns.Number());
  const uint64_t record_bytes = columns.Number();
  Cursor fixed(columns.Blob());
  Cursor numbers(columns.Blob());
  uint64_t batch[4096];
  const size_t words = record_bytes / 8;
  if (!columns.ok() || device >= reporter::kMaxDevices || record_bytes % 8 != 0 || words == 0 ||
      words > std::size(batch)) {
    return false;
  }

  const WordRoles roles = RolesOf(channel, record_bytes);
  size_t fixed_words = 0;
  for (size_t i = 0; i < words; ++i) fixed_words += HasBit(roles.times | roles.counts, i) ? 0 : 1;
  uint64_t time = 0;
  uint64_t first = 0;
  while (!fixed.done()) {
    uint64_t* record = batch;
    for (; record + words <= std::end(batch) && !fixed.done(); record += words) {
      const uint8_t* next_fixed = fixed.Raw(8 * fixed_words).data();
      if (!fixed.ok()) return false;
      for (size_t i = 0; i < words; ++i) {
        if (HasBit(roles.counts, i)) {
          record[i] = numbers.Number();
        } else if (HasBit(roles.times, i)) {
          record[i] = time += UnZigZag(numbers.Number());
        } else {
          record[i] = Load<uint64_t>(next_fixed);
          next_fixed += 8;
        }
      }
      if (roles.rolling_shift >= 0) {
        record[0] = first = Offset(record[0], first, 1, roles.rolling_shift);
      }
    }
    if (!numbers.ok()) return false;
    sink.OnChannel(device, channel, BytesOf(batch).first(8 * (record - batch)));
  }
  return true;
}

}  // namespace aclprof
