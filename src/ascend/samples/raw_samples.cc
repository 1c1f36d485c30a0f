#include "ascend/samples/raw_samples.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/text.h"

namespace aclprof {
namespace {

// Neighbours are at most a second apart. A time that jumps by more than this needs the next one to
// agree with it. In ticks of a host's counter it is still two seconds or more.
constexpr uint64_t kMaxTimeStep = 10 * kSecond;
// The first time has no earlier neighbour, and can follow a long run whose start was discarded.
constexpr uint64_t kMaxFirstTimeNs = kSecond * 86400 * 30;
constexpr size_t kMaxLineBytes = 1024;
// After so many records without a time near the latest, the clock itself has jumped.
constexpr size_t kRecordsSearched = 8;

uint64_t Distance(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

uint64_t LoadField(const uint8_t* record, const SampleField& field) {
  uint64_t value = 0;
  std::memcpy(&value, record + field.offset, field.bytes);
  return value;
}

void StoreField(std::string& record, const SampleField& field, uint64_t value) {
  std::memcpy(&record[field.offset], &value, field.bytes);
}

bool LooksLikeHeader(std::string_view line) {
  const absl::string_view text = absl::StripAsciiWhitespace(Absl(line));
  return !text.empty() && !absl::ascii_isdigit(text.front());
}

}  // namespace

bool IsPlausible(const SampleLayout& layout, const Reading& reading) {
  for (size_t i = 0; i < reading.fields.size(); ++i) {
    uint64_t max = UINT64_MAX;
    if (i < layout.fields.size()) {
      max = std::min(layout.fields[i].max, max >> (64 - 8 * layout.fields[i].bytes));
    }
    if (!(reading.fields[i] >= 0 && reading.fields[i] <= static_cast<double>(max))) return false;
  }
  return true;
}

std::string EncodeRaw(const SampleChannel& channel, const Reading& reading, uint64_t time) {
  const SampleLayout& layout = channel.v1;
  if (channel.is_text()) {
    std::string line = absl::StrCat(time, ":");
    for (size_t i = 0; i < layout.columns; ++i) {
      line += Format(" %.20g", reading.fields[i]);
    }
    return line + "\n";
  }
  std::string record(layout.record_bytes, '\0');
  StoreField(record, layout.time, time);
  for (size_t i = 0; i < layout.fields.size(); ++i) {
    const double value = reading.fields[i];
    StoreField(record, layout.fields[i],
               value < 0x1p64 ? static_cast<uint64_t>(value) : UINT64_MAX);
  }
  return record;
}

SampleFramer::SampleFramer(const SampleChannel& channel, const SampleOrigin& origin)
    : layout_(origin.version_2 && channel.v2.record_bytes != 0 ? &channel.v2 : &channel.v1),
      reading_bytes_(channel.reading_bytes()),
      origin_(origin),
      first_time_(channel.on_host_clock() ? 0 : origin.device_ns) {}

void SampleFramer::Feed(Bytes bytes, absl::FunctionRef<void(Bytes)> consume) {
  tail_.insert(tail_.end(), bytes.begin(), bytes.end());
  const size_t done = layout_->record_bytes != 0 ? FrameRecords(tail_) : FrameLines(AsText(tail_));
  tail_.erase(tail_.begin(), tail_.begin() + static_cast<ptrdiff_t>(done));
  if (!readings_.empty()) consume(readings_);
  readings_.clear();
}

void SampleFramer::DropTail() {
  skipped_ += tail_.size();
  tail_.clear();
  in_long_line_ = false;
}

size_t SampleFramer::FrameRecords(Bytes bytes) {
  const size_t size = layout_->record_bytes;
  size_t at = 0;
  while (bytes.size() - at >= size) {
    const std::optional<Reading> reading = ParseRecord(&bytes[at]);
    bool sound = reading && IsNearLatest(reading->time);
    if (sound && slid_ % size != 0) {
      if (bytes.size() - at < 2 * size) break;
      sound = IsSoonest(bytes.subspan(at), reading->time);
    }
    if (reading && !sound && (slid_ == 0 || slid_ > kRecordsSearched * size)) {
      if (bytes.size() - at < 2 * size) break;
      const std::optional<Reading> next = ParseRecord(&bytes[at + size]);
      sound = next && reading->time > first_time_ && next->time - reading->time < kMaxTimeStep;
    }
    if (sound) {
      Keep(*reading);
      at += size;
    } else {
      ++at, ++slid_, ++skipped_;
    }
  }
  return at;
}

// Bytes that are out of step can pass for a record too, but their time is a multiple of the true
// one, or zero. So the record that comes soonest after the latest is taken.
bool SampleFramer::IsSoonest(Bytes two_records, uint64_t time) const {
  const uint64_t earliest = std::max(latest_.value_or(0), first_time_ + 1);
  if (time < earliest) return false;
  for (size_t at = 1; at < sizeof(uint64_t); ++at) {
    const std::optional<Reading> other = ParseRecord(&two_records[at]);
    if (other && other->time >= earliest && other->time < time) return false;
  }
  return true;
}

size_t SampleFramer::FrameLines(std::string_view text) {
  size_t at = 0;
  for (size_t end = 0; (end = text.find('\n', at)) != text.npos; at = end + 1) {
    const std::string_view line = text.substr(at, end - at);
    const bool too_long = std::exchange(in_long_line_, false) || line.size() > kMaxLineBytes;
    if (!std::exchange(has_lines_, true) && !too_long && LooksLikeHeader(line)) header_ = line;
    if (!too_long && (line == header_ || absl::StripAsciiWhitespace(Absl(line)).empty())) continue;
    const std::optional<Reading> reading = too_long ? std::nullopt : ParseLine(line);
    bool sound = reading && IsNearLatest(reading->time);
    if (reading && !sound) {
      const size_t next_end = text.find('\n', end + 1);
      if (next_end == text.npos && text.size() - end <= kMaxLineBytes) return at;
      const std::optional<Reading> next = ParseLine(text.substr(end + 1, next_end - end - 1));
      sound = next && next->time - reading->time < kMaxTimeStep;
    }
    if (sound) {
      Keep(*reading);
    } else {
      skipped_ += line.size() + 1;
    }
  }
  if (text.size() - at <= kMaxLineBytes) return at;
  in_long_line_ = true;
  skipped_ += text.size() - at;
  return text.size();
}

std::optional<Reading> SampleFramer::ParseRecord(const uint8_t* record) const {
  Reading reading{ToReadingTime(LoadField(record, layout_->time))};
  for (size_t i = 0; i < layout_->fields.size(); ++i) {
    reading.fields[i] = static_cast<double>(LoadField(record, layout_->fields[i]));
  }
  return IsPlausible(*layout_, reading) ? std::optional(reading) : std::nullopt;
}

std::optional<Reading> SampleFramer::ParseLine(std::string_view line) const {
  const std::vector<absl::string_view> words =
      absl::StrSplit(Absl(line), absl::ByAnyChar(": \t\r"), absl::SkipEmpty());
  Reading reading;
  if (words.size() <= layout_->columns - layout_->optional_columns ||
      std::ranges::count(line, ':') > 1 || !absl::SimpleAtoi(words[0], &reading.time)) {
    return std::nullopt;
  }
  for (size_t i = 0; i < std::min(layout_->columns, words.size() - 1); ++i) {
    if (!absl::SimpleAtod(words[i + 1], &reading.fields[i])) return std::nullopt;
  }
  reading.time = ToReadingTime(reading.time);
  return IsPlausible(*layout_, reading) ? std::optional(reading) : std::nullopt;
}

uint64_t SampleFramer::ToReadingTime(uint64_t time) const {
  if (layout_->clock == SampleClock::kUnixNs) return time - origin_.unix_ns + origin_.device_ns;
  if (layout_->clock != SampleClock::kMicrosecondsSinceStart) return time;
  if (layout_->time.bytes == 4 && latest_) {
    // It wraps after 71 minutes, so take the time nearest to the latest.
    const uint64_t latest_us = (*latest_ - origin_.device_ns) / 1000;
    time = latest_us + static_cast<int32_t>(time - latest_us);
  }
  return origin_.device_ns + std::min(time, uint64_t{1} << 52) * 1000;
}

bool SampleFramer::IsNearLatest(uint64_t time) const {
  if (latest_) return Distance(time, *latest_) < kMaxTimeStep;
  return layout_->clock == SampleClock::kHost ||
         Distance(time, origin_.device_ns) < kMaxFirstTimeNs;
}

void SampleFramer::Keep(const Reading& reading) {
  latest_ = reading.time;
  slid_ = 0;
  const Bytes bytes = BytesOf(reading).first(reading_bytes_);
  readings_.insert(readings_.end(), bytes.begin(), bytes.end());
}

}  // namespace aclprof
