// The device's memory in use: one channel for this process, and one for everyone.
#include "ascend/samples/sample_decoder.h"

namespace aclprof::samples {
namespace memory {
namespace {

enum Field : uint8_t { kIsDevice, kDdrBytes, kHbmBytes };
constexpr SampleField kFields[] = {{4, 4, 1}, {16, 8, kMaxSampledBytes}, {24, 8, kMaxSampledBytes}};

template <uint32_t kEvent>
std::string Config(const SampleSettings& settings) {
  return ConfigWords(settings.period_ms, 0, kEvent, 0);
}

// Each record says whose memory it is, because one file can hold both kinds.
void Decode(std::span<const Reading> readings, SampleOutput& out) {
  for (const auto& [time, fields] : readings) {
    out.AddLevel(
        {.series = fields[kIsDevice] != 0 ? Series::kDeviceMemory : Series::kApplicationMemory,
         .values = {fields[kDdrBytes], fields[kHbmBytes]}});
  }
}

template <uint32_t kEvent>
constexpr SampleChannel Channel(uint32_t id, std::string_view file) {
  return {.id = ChannelId{id},
          .file = file,
          .group = &SampleRequest::memory_hz,
          .config = Config<kEvent>,
          .v1 = {SampleClock::kMicrosecondsSinceStart, 32, {0, 4}, kFields},
          .v2 = {SampleClock::kMicrosecondsSinceStart, 32, {8, 8}, kFields},
          .decode = Decode,
          .has_rates = false};
}

}  // namespace
}  // namespace memory

extern constexpr SampleChannel kApplicationMemory = memory::Channel<0>(130, "npu_mem.app");
extern constexpr SampleChannel kDeviceMemory = memory::Channel<1>(131, "npu_mem.data");

}  // namespace aclprof::samples
