// The last-level cache: a record for each slice and event, of either reads or writes.
#include <algorithm>

#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace llc {
namespace {

// The vendor's parser multiplies by the 64 bytes of a line, and also divides the interval by 64.
// Without a real capture to say otherwise, we give the figures that it gives.
constexpr double kBytesPerCount = 64 * 64;

enum Field : uint8_t { kCount, kEvent, kSlice };
constexpr SampleField kV1[] = {{8, 8, kMaxSampledBytes / 64}, {16, 4, 0xFF}, {20, 4, 63}};
constexpr SampleField kV2[] = {{4, 4}, {8, 4, 0xFF}, {12, 4, 63}};

// The first two are the same in both modes.
using Events = std::array<double, 8>;
constexpr Events kReadEvents = {0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36};
constexpr Events kWriteEvents = {0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37};

bool CountsWrites(const Reading& reading) {
  return std::find(kWriteEvents.begin() + 2, kWriteEvents.end(), reading.fields[kEvent]) !=
         kWriteEvents.end();
}

std::string Config(const SampleSettings& settings) {
  return ConfigWords(settings.period_ms, settings.llc_writes ? 2 : 1);
}

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  const bool writes = std::ranges::any_of(readings, CountsWrites);
  const Events& events = writes ? kWriteEvents : kReadEvents;
  std::map<uint32_t, Events> slices;
  for (const auto& [time, fields] : readings) {
    const auto* event = std::ranges::find(events, fields[kEvent]);
    if (event == events.end()) continue;
    slices[static_cast<uint32_t>(fields[kSlice])][event - events.begin()] = fields[kCount];
  }
  for (const auto& [slice, e] : slices) {
    const double requests = e[4] + e[6];
    out.AddAmount({.series = writes ? Series::kLlcWrite : Series::kLlcRead,
                   .instance = slice,
                   .values = {requests > 0 ? (e[2] + e[3] + e[5] + e[7]) / requests : 0,
                              (e[0] + e[1]) * kBytesPerCount}});
  }
}

void Describe(const Reading& reading, SampleChannel::Keys& keys) {
  std::string& mode = keys["llc_profiling"];
  if (mode != "write") mode = CountsWrites(reading) ? "write" : "read";
}

}  // namespace
}  // namespace llc

extern constexpr SampleChannel kLlc{
    .id = ChannelId{8},
    .file = "llc.data",
    .group = &SampleRequest::memory_hz,
    .config = llc::Config,
    .v1 = {SampleClock::kMicrosecondsSinceStart, 24, {0, 8}, llc::kV1},
    .v2 = {SampleClock::kUnixNs, 24, {16, 8}, llc::kV2},
    .decode = llc::Decode,
    .describe = llc::Describe,
};

}  // namespace aclprof::samples
