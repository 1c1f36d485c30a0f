// Between a sample channel's own records or lines, and Readings.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ascend/samples/sample_channel.h"

namespace aclprof {

// What a channel's times count from.
struct SampleOrigin {
  uint64_t device_ns = 0;  // The start, on the device's monotonic clock.
  uint64_t unix_ns = 0;    // The same instant. Only version 2 needs it.
  bool version_2 = false;
};

// Whether each field is within its limits.
bool IsPlausible(const SampleLayout& layout, const Reading& reading);

// A record or line of version 1. `time` is on that layout's clock.
std::string EncodeRaw(const SampleChannel& channel, const Reading& reading, uint64_t time);

// Makes readings of a stream that can be cut anywhere. Sample records have no signature, so damage
// is told by fields beyond their limits, and by times that neither neighbour agrees with.
class SampleFramer {
 public:
  SampleFramer(const SampleChannel& channel, const SampleOrigin& origin);

  void Feed(Bytes bytes, absl::FunctionRef<void(Bytes readings)> consume);
  // The stream has ended or has a hole here: what is unfinished counts as skipped.
  void DropTail();

  uint64_t TakeSkippedBytes() { return std::exchange(skipped_, 0); }

 private:
  // These two return how many bytes they are done with.
  size_t FrameRecords(Bytes bytes);
  size_t FrameLines(std::string_view text);
  std::optional<Reading> ParseRecord(const uint8_t* record) const;
  std::optional<Reading> ParseLine(std::string_view line) const;
  uint64_t ToReadingTime(uint64_t time) const;
  bool IsNearLatest(uint64_t time) const;
  bool IsSoonest(Bytes two_records, uint64_t time) const;
  void Keep(const Reading& reading);

  const SampleLayout* layout_;
  size_t reading_bytes_;
  SampleOrigin origin_;
  uint64_t first_time_;  // The start on the readings' clock, or 0.
  std::vector<uint8_t> tail_;
  std::vector<uint8_t> readings_;
  std::optional<uint64_t> latest_;  // The time of the last reading that was kept.
  size_t slid_ = 0;                 // Bytes skipped since then, in search of a record.
  std::string header_;
  bool has_lines_ = false;
  bool in_long_line_ = false;
  uint64_t skipped_ = 0;
};

}  // namespace aclprof
