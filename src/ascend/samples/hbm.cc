// Traffic of the high-bandwidth memory: a record for each stack and direction.
#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace hbm {
namespace {

constexpr double kBytesPerCount = 32;
constexpr uint64_t kMaxCount = kMaxSampledBytes / 32;

enum Field : uint8_t { kCount, kIsWrite, kStack };
constexpr SampleField kV1[] = {{8, 8, kMaxCount}, {16, 4, 1}, {20, 4, 63}};
constexpr SampleField kV2[] = {{16, 8, kMaxCount}, {8, 4, 1}, {12, 4, 63}};

// All masters, and the two events: read and write.
std::string Config(const SampleSettings& settings) {
  return ConfigWords(settings.period_ms, UINT32_MAX, 2, 0, 1);
}

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  for (const auto& [time, fields] : readings) {
    out.AddAmount({.series = fields[kIsWrite] != 0 ? Series::kHbmWrite : Series::kHbmRead,
                   .instance = static_cast<uint32_t>(fields[kStack]),
                   .values = {fields[kCount] * kBytesPerCount}});
  }
}

void Describe(const Reading& /*reading*/, SampleChannel::Keys& keys) {
  keys["hbm_profiling_events"] = "read,write";
}

}  // namespace
}  // namespace hbm

extern constexpr SampleChannel kHbm{
    .id = ChannelId{1},
    .file = "hbm.data",
    .group = &SampleRequest::memory_hz,
    .config = hbm::Config,
    .v1 = {SampleClock::kMicrosecondsSinceStart, 24, {0, 8}, hbm::kV1},
    .v2 = {SampleClock::kUnixNs, 32, {24, 8}, hbm::kV2},
    .decode = hbm::Decode,
    .describe = hbm::Describe,
};

}  // namespace aclprof::samples
