#pragma once

#include <array>
#include <map>
#include <utility>

#include "analysis/context.h"
#include "ascend/samples/sample_decoder.h"

namespace aclprof {

// Decodes every device's system samples, and puts them on the host's clock. They join with nothing.
class SampleReader {
 public:
  explicit SampleReader(Context& context) : context_(context) {}

  void OnAnchor(const ClockAnchor& anchor);
  void Read(const DeviceInfo& device, uint32_t id, const SampleChannel& channel, Bytes readings);
  void Finish();

 private:
  void Give(Sample sample, uint32_t device, uint32_t clock, uint64_t time);
  void CountRejected(SampleDecoder& decoder);

  Context& context_;
  std::array<uint64_t, kClockCount> first_anchors_{};
  std::map<std::pair<uint32_t, ChannelId>, SampleDecoder> decoders_;
};

}  // namespace aclprof
