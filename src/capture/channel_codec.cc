#include "capture/channel_codec.h"

#include <utility>

#include "ascend/layout/driver.h"
#include "ascend/layout/wire.h"

namespace aclprof {
namespace {

constexpr size_t kBatchWords = 4096;

// How the 64-bit words of a channel's records are stored.
struct WordRoles {
  size_t words;            // In a record.
  uint32_t times = 0;      // A bit per word: as a difference from the time before it.
  uint32_t counts = 0;     // A bit per word: as a varint.
  int rolling_shift = -1;  // If the first word has a rolling counter, where; it also has a task id,
  int id_shift = 48;       // whose low 16 bits are here.
  bool coded_ids = false;  // The ids are a StarsHead's two words.

  // With two times, the second's delta is a duration, which is predicted like a counter.
  constexpr size_t predicted() const { return std::popcount(counts) + std::popcount(times) / 2; }
  constexpr size_t template_words() const { return words - std::popcount(times | counts); }
};

constexpr WordRoles RolesOf(driver::Channel channel, size_t record_bytes) {
  using enum ChannelId;
  const size_t words = record_bytes / 8;
  switch (channel) {
    case kStarsLog:
      return {.words = words,
              .times = 0x2,
              .rolling_shift = 6,
              .id_shift = record_bytes == sizeof(wire::SerialLog) ? 32 : 48,
              .coded_ids = record_bytes != sizeof(wire::SerialLog)};
    case kHwtsLog:
      return {.words = words, .times = 0x2, .rolling_shift = 4};
    case kFftsPmu:
      return {
          .words = words, .times = 0xC000, .counts = 0x3FF0, .rolling_shift = 6, .coded_ids = true};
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

// Moves the bits of the task id into the task's word, as wire::DecodeIds does, so that ids count
// up. It leaves the flags that say which bits those are, so applying it twice gives the word back.
uint64_t SwapIdBits(uint64_t word) {
  const uint64_t stream = word >> 32 & 0xFFFF;
  const uint64_t bits = (stream & 0x1000) != 0 ? 0xE000 : (stream & 0x2000) != 0 ? 0x0FFF : 0;
  const uint64_t differing = (stream ^ word >> 48) & bits;
  return word ^ differing << 32 ^ differing << 48;
}

bool HasBit(uint32_t bits, size_t index) { return index < 32 && (bits >> index & 1) != 0; }

// Whether word `i` is the second of a record's two times.
bool IsEndTime(const WordRoles& roles, size_t i) {
  return HasBit(roles.times, i) && HasBit(roles.times, i - 1);
}

class ChannelDecoder {
 public:
  // Version 1 has only the first two columns, and its counters lie as they are among its times.
  explicit ChannelDecoder(Cursor& columns)
      : words_(columns.Blob()),
        times_(columns.Blob()),
        predicts_(!columns.done()),
        templates_(words_, predicts_ ? columns.Blob() : Bytes()),
        references_(columns.done() ? Bytes() : columns.Blob()) {
    while (!columns.done() && counters_.size() < Counters::kMost)
      counters_.emplace_back(columns.Blob());
  }

  bool Decode(WordRoles roles, auto give) {
    // A damaged size can leave out words that have a role.
    if (std::bit_width(roles.times | roles.counts) > roles.words) return false;
    if (predicts_ && counters_.size() != roles.predicted()) return false;
    uint64_t batch[kBatchWords];
    while (!templates_.done()) {
      uint64_t* record = batch;
      for (; record + roles.words <= std::end(batch) && !templates_.done(); record += roles.words) {
        if (!DecodeRecord(roles, record)) return false;
      }
      if (!times_.ok() || !std::ranges::all_of(counters_, &Cursor::ok)) return false;
      give(BytesOf(batch).first(8 * (record - batch)));
    }
    return true;
  }

 private:
  bool DecodeRecord(const WordRoles& roles, uint64_t* record) {
    const Bytes kept =
        templates_.Next([&](Cursor& words) { return words.Raw(8 * roles.template_words()); });
    if (kept.empty()) return false;
    const uint64_t* counter = nullptr;
    if (predicts_ && roles.predicted() != 0) {
      const Counters* reference = history_.Find(references_.Number());
      if (reference == nullptr) return false;
      Counters& counters = history_.Append();
      FollowReference(*reference, roles.predicted(), counters, [&](size_t i, uint64_t predicted) {
        return predicted + UnZigZag(counters_[i].Number());
      });
      counter = counters.values.data();
    }
    const uint8_t* next_kept = kept.data();
#pragma GCC unroll 16
    for (size_t i = 0; i < roles.words; ++i) {
      if (HasBit(roles.counts, i)) {
        record[i] = counter != nullptr ? *counter++ : times_.Number();
      } else if (HasBit(roles.times, i)) {
        const bool predicted = counter != nullptr && IsEndTime(roles, i);
        record[i] = time_ += predicted ? *counter++ : UnZigZag(times_.Number());
      } else {
        record[i] = Load<uint64_t>(std::exchange(next_kept, next_kept + 8));
      }
    }
    if (roles.rolling_shift >= 0)
      record[0] = first_word_ = Offset(record[0], first_word_, 1, roles);
    if (roles.coded_ids && predicts_) record[0] = SwapIdBits(record[0]);
    return true;
  }

  Bytes words_;
  Cursor times_;
  bool predicts_;
  TemplateDecoder templates_;
  Cursor references_;
  std::vector<Cursor> counters_;
  CounterHistory history_;
  uint64_t time_ = 0;
  uint64_t first_word_ = 0;
};

bool IsAmong(Parts parts, ChannelId channel) {
  using enum ChannelId;
  if (channel == kStarsLog || channel == kHwtsLog) return parts != Parts::kAfterWindow;
  return parts == Parts::kAll || (channel != kFftsPmu && channel != kL2Cache && channel != kSocPmu);
}

}  // namespace

template <typename Roles>
void ChannelEncoder::Encode(Roles roles, Bytes records) {
  for (; !records.empty(); records = records.subspan(8 * roles.words)) {
    uint8_t* const draft = templates_.Draft(8 * roles.words);
    uint8_t* kept = draft;
    const uint8_t* expected = templates_.Expected();
    uint64_t differences = expected == nullptr ? 1 : 0;
    if (expected == nullptr) expected = records.data();
    Counters counters;
    uint64_t* counter = counters.values.data();
#pragma GCC unroll 16
    for (size_t i = 0; i < roles.words; ++i) {
      auto word = Load<uint64_t>(records.data() + 8 * i);
      if (HasBit(roles.counts, i)) {
        *counter++ = word;
      } else if (HasBit(roles.times, i)) {
        const uint64_t delta = word - std::exchange(time_, word);
        IsEndTime(roles, i) ? void(*counter++ = delta) : times_.Number(ZigZag(delta));
      } else {
        if (i == 0 && roles.coded_ids) word = SwapIdBits(word);
        if (i == 0 && roles.rolling_shift >= 0)
          word = Offset(word, std::exchange(first_word_, word), -1, roles);
        differences |= word ^ Load<uint64_t>(expected + (kept - draft));
        Store(std::exchange(kept, kept + 8), word);
      }
    }
    differences == 0 ? templates_.AddExpected() : templates_.Add(draft, kept - draft);
    if (roles.predicted() == 0) continue;

    const uint64_t code = matcher_.Choose(counters, roles.predicted());
    references_.Number(code);
    const Counters& reference = *matcher_.history.Find(code);
    FollowReference(reference, roles.predicted(), matcher_.history.Append(),
                    [&](size_t i, uint64_t predicted) {
                      counters_[i].Number(ZigZag(counters.values[i] - predicted));
                      return counters.values[i];
                    });
  }
}

void ChannelEncoder::Add(Bytes whole_records) {
  WithRoles(channel_, record_bytes_, [&](WordRoles roles) { Encode(roles, whole_records); });
}

void ChannelEncoder::MoveTo(uint32_t device, Columns& out) {
  out.Number(device);
  out.Number(static_cast<uint32_t>(channel_));
  out.Number(record_bytes_);
  templates_.MoveTo(out, times_);
  const size_t predicted = RolesOf(channel_, record_bytes_).predicted();
  if (predicted != 0) out.Take(references_);
  for (Column& column : std::span(counters_).first(predicted)) out.Take(column);
  matcher_.history.Clear();
  time_ = first_word_ = 0;
}

bool DecodeChannel(Bytes section, RecordSink& sink, Parts parts) {
  Cursor columns(section);
  const uint64_t device = columns.Number();
  const auto channel = static_cast<driver::Channel>(columns.Number());
  const uint64_t record_bytes = columns.Number();
  if (!IsAmong(parts, channel)) return true;
  ChannelDecoder decoder(columns);
  if (!columns.ok() || device >= kMaxDevices || record_bytes % 8 != 0 || record_bytes == 0 ||
      record_bytes / 8 > kBatchWords) {
    return false;
  }
  const auto give = [&](Bytes records) { sink.OnChannel(device, channel, records); };
  return WithRoles(channel, record_bytes,
                   [&](WordRoles roles) { return decoder.Decode(roles, give); });
}

}  // namespace aclprof
