// The PCIe link: the minimum, maximum and mean of seven figures, in the order of Sample::PcieField.
#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace pcie {
namespace {

constexpr auto kFields = [] {
  constexpr uint64_t kMax = 1 << 24;  // 16 TB/s, or 16 ms.
  std::array<SampleField, 21> fields;
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = {static_cast<uint8_t>(12 + 4 * i), 4, kMax};
  return fields;
}();

void Decode(std::span<const Reading> readings, SampleOutput& out) {
  for (const auto& [time, fields] : readings) {
    out.AddLevel({.series = Series::kPcie, .values = fields});
  }
}

}  // namespace
}  // namespace pcie

extern constexpr SampleChannel kPcie{
    .id = ChannelId{3},
    .file = "pcie.data",
    .group = &SampleRequest::interconnect_hz,
    .v1 = {SampleClock::kDeviceNs, 96, {0, 8}, pcie::kFields},
    .decode = pcie::Decode,
    .has_rates = false,
};

}  // namespace aclprof::samples
