// Traffic of the DDR memory: a record for each controller and direction.
#include "ascend/chips.h"
#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace ddr {
namespace {

constexpr uint32_t kAllMasters = UINT32_MAX;

enum Field : uint8_t { kCount, kIsWrite, kController, kMaster };
constexpr SampleField kFields[] = {{4, 4}, {8, 4, 1}, {12, 4, 63}, {16, 4}};

// The two events are read and write.
std::string Config(const SampleSettings& settings) {
  return ConfigWords(settings.period_ms, kAllMasters, 2, 0, 1);
}

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  const double bytes_per_count = FactsOf(out.device().chip).samples.ddr_bits / 8.0;
  Sample sample{.series = Series::kDdr, .interval_ns = out.previous() ? 0 : out.SinceStartNs()};
  for (const auto& [time, fields] : readings) {
    if (fields[kMaster] != kAllMasters) continue;  // One master's share is part of the total.
    sample.values[fields[kIsWrite] != 0 ? Sample::kWrittenBytes : Sample::kReadBytes] +=
        fields[kCount] * bytes_per_count;
  }
  out.AddAmount(sample);
}

}  // namespace
}  // namespace ddr

extern constexpr SampleChannel kDdr{
    .id = ChannelId{7},
    .file = "ddr.data",
    .group = &SampleRequest::memory_hz,
    .config = ddr::Config,
    .v1 = {SampleClock::kMicrosecondsSinceStart, 20, {0, 4}, ddr::kFields},
    .decode = ddr::Decode,
};

}  // namespace aclprof::samples
