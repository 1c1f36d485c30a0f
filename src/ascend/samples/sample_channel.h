// A channel of device system samples, described once for everything that handles it.
//
//   the device's bytes or lines ─► SampleFramer ─► Readings ─► SampleDecoder ─► Samples
//                                                     │
//                          rings and captures hold these; EncodeRaw makes the vendor's files of
//                          them
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "ascend/layout/guard.h"
#include "base/bytes.h"
#include "records/ids.h"
#include "records/sample.h"

namespace aclprof {

class SampleOutput;

// One record or line of any sample channel. It is stored with only the fields that its channel has.
struct Reading {
  uint64_t time = 0;  // On the device's monotonic clock, or for a host clock on kReporterClock.
  std::array<double, 21> fields{};
};

enum class SampleClock : uint8_t {
  kMicrosecondsSinceStart,
  kDeviceNs,  // The device's monotonic clock.
  kUnixNs,
  kHost,  // The clock of the host's reports.
};

// A little-endian unsigned number in a record.
struct SampleField {
  uint8_t offset = 0;
  uint8_t bytes = 0;
  uint64_t max = UINT64_MAX;  // A record with more is damaged.
};

// Far beyond what any memory holds, or moves in a sampling period.
inline constexpr uint64_t kMaxSampledBytes = uint64_t{1} << 46;

struct SampleLayout {
  SampleClock clock = SampleClock::kDeviceNs;
  size_t record_bytes = 0;  // 0 for lines of text: "time: number number ...".
  SampleField time;
  std::span<const SampleField> fields;
  // For text. The last `optional_columns` may be missing, and count as 0. More are ignored.
  std::string_view header;
  size_t columns = 0;
  size_t optional_columns = 0;
};

// What a channel is started with.
struct SampleSettings {
  uint32_t period_ms;
  bool llc_writes;
  bool host_counts_ticks;  // The host's reports are timed by the CPU's counter.
};

struct SampleChannel {
  using Group = uint32_t SampleRequest::*;
  using Keys = std::map<std::string, std::string>;

  ChannelId id;
  std::string_view file;  // In the vendor's directory.
  Group group;            // The frequency that turns it on.
  // What the driver is given. Null for nothing.
  std::string (*config)(const SampleSettings&) = nullptr;
  SampleLayout v1;
  SampleLayout v2;  // In directories of version 2.0, if it differs. The fields are the same.
  // Gets the readings that share one time.
  void (*decode)(std::span<const Reading>, SampleOutput&) = nullptr;
  // Adds what the vendor's parser must find in sample.json to understand this reading.
  void (*describe)(const Reading&, Keys&) = nullptr;
  bool has_rates = true;  // Its figures depend on the time between samples.

  bool is_text() const { return v1.record_bytes == 0; }
  bool on_host_clock() const { return v1.clock == SampleClock::kHost; }
  size_t reading_bytes() const { return 8 * (1 + (is_text() ? v1.columns : v1.fields.size())); }
};

// The channels that one frequency turns on.
struct SampleGroup {
  SampleChannel::Group hz;
  const char* name;
  // What the vendor also samples then, on a device that lists this channel.
  const char* unserved;
  ChannelId unserved_with;
};

std::span<const SampleGroup> SampleGroups();
std::span<const SampleChannel* const> SampleChannels();
const SampleChannel* FindSampleChannel(ChannelId id);  // Null for any other channel.

// A configuration of 32-bit words.
template <typename... Words>
std::string ConfigWords(Words... words) {
  return std::string(AsText(BytesOf(std::array{static_cast<uint32_t>(words)...})));
}

}  // namespace aclprof
