#include <algorithm>

#include "ascend/samples/sample_channel.h"

namespace aclprof {
namespace samples {

extern const SampleChannel kApplicationMemory, kDeviceMemory, kModuleMemory, kHbm, kDdr, kLlc,
    kPcie, kHccs, kNic, kRoce;

constexpr const SampleChannel* kRegistry[] = {
    &kApplicationMemory,
    &kDeviceMemory,
    &kModuleMemory,
    &kHbm,
    &kDdr,
    &kLlc,
    &kPcie,
    &kHccs,
    &kNic,
    &kRoce,
};

constexpr SampleGroup kGroups[] = {
    {&SampleRequest::memory_hz, "its memory", "QoS", ChannelId{133}},
    {&SampleRequest::network_hz, "a NIC or RoCE", "MAC and congestion", ChannelId{129}},
    {&SampleRequest::interconnect_hz, "PCIe or HCCS", "UB", ChannelId{146}},
};

}  // namespace samples

std::span<const SampleGroup> SampleGroups() { return samples::kGroups; }

std::span<const SampleChannel* const> SampleChannels() { return samples::kRegistry; }

const SampleChannel* FindSampleChannel(ChannelId id) {
  const auto found = std::ranges::find(SampleChannels(), id, &SampleChannel::id);
  return found == SampleChannels().end() ? nullptr : *found;
}

}  // namespace aclprof
