#include "capture/record_codec.h"

#include <utility>

#include "absl/functional/function_ref.h"
#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"
#include "ascend/layout/wire.h"

namespace aclprof {
namespace {

using reporter::Call;

// Every report has a time here, and a range has its end right after.
constexpr size_t kTimeOffset = offsetof(reporter::InfoHead, time);
constexpr size_t kTrackStream = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, stream);
constexpr size_t kTrackTask = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, task);
constexpr size_t kMaxReportBytes = 0xFFFF;
constexpr size_t kBatchWords = 4096;

size_t TimeBytes(Call call, size_t size) {
  return call == Call::kApi && size >= sizeof(reporter::Api) ? 16 : 8;
}

bool IsTrack(Call call, const uint8_t* record, size_t size) {
  return call == Call::kCompact && size >= kTrackTask + 2 &&
         reporter::Is<reporter::TaskTrack>(Load<reporter::Head>(record));
}

// How the 64-bit words of a channel's records are stored.
struct WordRoles {
  size_t words;            // In a record.
  uint32_t times = 0;      // A bit per word: as a difference from the time before it.
  uint32_t counts = 0;     // A bit per word: as a varint.
  int rolling_shift = -1;  // If the first word has a rolling counter, where; it also has a task id,
  int id_shift = 48;       // whose low 16 bits are here.
};

constexpr WordRoles RolesOf(driver::Channel channel, size_t record_bytes) {
  using enum ChannelId;
  const size_t words = record_bytes / 8;
  switch (channel) {
    case kStarsLog:
      return {.words = words,
              .times = 0x2,
              .rolling_shift = 6,
              .id_shift = record_bytes == sizeof(wire::SerialLog) ? 32 : 48};
    case kHwtsLog:
      return {.words = words, .times = 0x2, .rolling_shift = 4};
    case kFftsPmu:
      return {.words = words, .times = 0xC000, .counts = 0x3FF0, .rolling_shift = 6};
    case kAicorePmu:
      if (record_bytes == sizeof(wire::AicorePmu))
        return {.words = words, .counts = 0xFF4, .rolling_shift = 4};
      [[fallthrough]];
    case kFftsSamples:
      if (record_bytes == sizeof(wire::WideCoreSample))
        return {.words = words, .times = 0x1000, .counts = 0xFFE};
      return {.words = words, .times = 0x400, .counts = 0x3FE};
    case kTrack:
      return {.words = words, .times = 0x2};
    case kL2Cache:
      return {.words = words, .counts = 0x1FE};
    case kSocPmu:
      return {.words = words, .counts = 0x3FC};
    default:
      return {.words = words};
  }
}

// Gives `code` the roles. Those of the two busiest channels are constants, so its loop over a
// record's words unrolls into straight code.
template <typename Code>
[[gnu::flatten]] auto WithRoles(driver::Channel channel, size_t record_bytes, Code code) {
  using enum ChannelId;
  if (channel == kStarsLog && record_bytes == sizeof(wire::StarsLog)) {
    return code(RolesOf(kStarsLog, sizeof(wire::StarsLog)));
  }
  if (channel == kFftsPmu && record_bytes == sizeof(wire::FftsPmu)) {
    return code(RolesOf(kFftsPmu, sizeof(wire::FftsPmu)));
  }
  return code(RolesOf(channel, record_bytes));
}

// Adds (`sign` 1) or subtracts (-1) the task id and rolling counter of `other`, each in its field.
uint64_t Offset(uint64_t word, uint64_t other, int sign, const WordRoles& roles) {
  for (const uint64_t field :
       {uint64_t{0xFFFF} << roles.id_shift, uint64_t{0xF} << roles.rolling_shift}) {
    word = (word & ~field) | (((word & field) + sign * (other & field)) & field);
  }
  return word;
}

bool HasBit(uint32_t bits, size_t index) { return index < 32 && (bits >> index & 1) != 0; }

void EncodeWords(WordRoles roles, Bytes records, Column& fixed, Column& numbers) {
  uint8_t* next_fixed = fixed.Reserve(records.size());
  uint8_t* next_number = numbers.Reserve(records.size() / 8 * kMaxVarintBytes);
  uint64_t time = 0;
  uint64_t first = 0;
  for (; records.size() >= 8 * roles.words; records = records.subspan(8 * roles.words)) {
#pragma GCC unroll 16
    for (size_t i = 0; i < roles.words; ++i) {
      auto word = Load<uint64_t>(records.data() + 8 * i);
      if (HasBit(roles.times, i)) {
        next_number = PutVarint(next_number, ZigZag(word - std::exchange(time, word)));
      } else if (HasBit(roles.counts, i)) {
        next_number = PutVarint(next_number, word);
      } else {
        if (i == 0 && roles.rolling_shift >= 0) {
          word = Offset(word, std::exchange(first, word), -1, roles);
        }
        Store(next_fixed, word);
        next_fixed += 8;
      }
    }
  }
  fixed.Commit(next_fixed);
  numbers.Commit(next_number);
}

bool DecodeWords(WordRoles roles, Cursor fixed, Cursor numbers,
                 absl::FunctionRef<void(Bytes)> give) {
  size_t fixed_words = 0;
  for (size_t i = 0; i < roles.words; ++i)
    fixed_words += HasBit(roles.times | roles.counts, i) ? 0 : 1;
  uint64_t batch[kBatchWords];
  uint64_t time = 0;
  uint64_t first = 0;
  while (!fixed.done()) {
    uint64_t* record = batch;
    for (; record + roles.words <= std::end(batch) && !fixed.done(); record += roles.words) {
      const uint8_t* next_fixed = fixed.Raw(8 * fixed_words).data();
      if (!fixed.ok()) return false;
#pragma GCC unroll 16
      for (size_t i = 0; i < roles.words; ++i) {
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
        record[0] = first = Offset(record[0], first, 1, roles);
      }
    }
    if (!numbers.ok()) return false;
    give(BytesOf(batch).first(8 * (record - batch)));
  }
  return true;
}

}  // namespace

[[gnu::flatten]] void ReportEncoder::Add(Call call, Bytes record) {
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

[[gnu::flatten]] bool DecodeReports(Bytes section, RecordSink& sink) {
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
  Column fixed;
  Column numbers;
  WithRoles(channel, record_bytes,
            [&](WordRoles roles) { EncodeWords(roles, records, fixed, numbers); });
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
  const Cursor fixed(columns.Blob());
  const Cursor numbers(columns.Blob());
  if (!columns.ok() || device >= kMaxDevices || record_bytes % 8 != 0 || record_bytes == 0 ||
      record_bytes / 8 > kBatchWords) {
    return false;
  }
  const auto give = [&](Bytes records) { sink.OnChannel(device, channel, records); };
  return WithRoles(channel, record_bytes,
                   [&](WordRoles roles) { return DecodeWords(roles, fixed, numbers, give); });
}

}  // namespace aclprof
