// The NIC and RoCE: lines with the values of Sample::NetworkField, and then the function's id.
#include <algorithm>

#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace network {
namespace {

constexpr size_t kFunction = 13;
constexpr double kMaxFunction = 1023;

constexpr SampleLayout kLayout{
    .clock = SampleClock::kDeviceNs,
    .header =
        "time bandwidth rxPacket/s rxByte/s rxPackets rxBytes rxErrors rxDropped txPacket/s "
        "txByte/s txPackets txBytes txErrors txDropped funcId",
    .columns = kFunction + 1,
    .optional_columns = 1};

template <Series kSeries>
void Decode(std::span<const Reading> readings, SampleOutput& out) {
  for (const auto& [time, fields] : readings) {
    Sample sample{.series = kSeries,
                  .instance = static_cast<uint32_t>(std::min(fields[kFunction], kMaxFunction))};
    std::copy_n(fields.begin(), kFunction, sample.values.begin());
    out.AddLevel(sample);
  }
}

}  // namespace
}  // namespace network

extern constexpr SampleChannel kNic{
    .id = ChannelId{4},
    .file = "nic.data",
    .group = &SampleRequest::network_hz,
    .v1 = network::kLayout,
    .decode = network::Decode<Series::kNic>,
};

extern constexpr SampleChannel kRoce{
    .id = ChannelId{129},
    .file = "roce.data",
    .group = &SampleRequest::network_hz,
    .v1 = network::kLayout,
    .decode = network::Decode<Series::kRoce>,
};

}  // namespace aclprof::samples
