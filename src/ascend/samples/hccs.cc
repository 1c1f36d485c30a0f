// The links between devices: lines with the bytes sent and received so far.
#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace hccs {
namespace {

enum Field : uint8_t { kSent, kReceived };

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  if (!out.previous()) return;
  const Reading& before = *out.previous();
  const Reading& now = readings.back();
  const double sent = now.fields[kSent] - before.fields[kSent];
  const double received = now.fields[kReceived] - before.fields[kReceived];
  if (sent < 0 || received < 0) return;  // A counter has wrapped, or was reset.
  out.AddAmount({.series = Series::kHccs,
                 .interval_ns = static_cast<int64_t>(now.time - before.time),
                 .values = {sent, received}});
}

}  // namespace
}  // namespace hccs

extern constexpr SampleChannel kHccs{
    .id = ChannelId{9},
    .file = "hccs.data",
    .group = &SampleRequest::interconnect_hz,
    .v1 = {.clock = SampleClock::kDeviceNs, .header = "time tx rx", .columns = 2},
    .decode = hccs::Decode,
};

}  // namespace aclprof::samples
