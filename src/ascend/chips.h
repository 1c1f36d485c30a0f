#pragma once

#include <string_view>

#include "ascend/layout/driver.h"
#include "ascend/samples/sample_channel.h"
#include "records/record_sink.h"

namespace aclprof {

std::string_view ChipName(driver::Chip chip);  // "910B"

// Fills in what follows from a device's chip and its events.
DeviceInfo WithChipFacts(DeviceInfo device);

// What one count of the DDR channel stands for.
uint32_t DdrBytesPerCount(driver::Chip chip);

inline size_t RecordBytes(driver::Channel channel, const DeviceInfo& device) {
  using enum driver::Channel;
  switch (channel) {
    case kTrack:
      return 40;
    case kHwtsLog:
    case kStarsLog:
      return 64;
    case kL2Cache:
      return 72;
    case kSocPmu:
      return 80;
    case kFftsSamples:
      return 96;
    case kAicorePmu:
      return device.sample_period_ms != 0 ? 96 : 128;
    case kFftsPmu:
      return 128;
    case kAicpu:
    case kAicpuCustom:
      return 256;
    case kFrequency:
      return 888;
  }
  const SampleChannel* samples = FindSampleChannel(channel);
  return samples != nullptr ? samples->reading_bytes() : 0;
}

}  // namespace aclprof
