#include "ascend/join/device/sample_reader.h"

namespace aclprof {

void SampleReader::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock < kClockCount && first_anchors_[anchor.clock] == 0) {
    first_anchors_[anchor.clock] = anchor.ticks;
  }
}

void SampleReader::Read(const DeviceInfo& device, uint32_t id, const SampleChannel& channel,
                        Bytes readings) {
  const uint32_t clock = channel.on_host_clock() ? kReporterClock : MonotonicClock(id);
  const auto give = [this, id, clock](const Sample& sample, uint64_t time) {
    Give(sample, id, clock, time);
  };
  SampleDecoder& decoder =
      decoders_.try_emplace({id, channel.id}, channel, device, first_anchors_[clock], give)
          .first->second;
  decoder.Add(readings);
  CountRejected(decoder);
}

void SampleReader::Finish() {
  for (auto& [key, decoder] : decoders_) {
    decoder.Flush();
    CountRejected(decoder);
  }
}

void SampleReader::Give(Sample sample, uint32_t device, uint32_t clock, uint64_t time) {
  if (clock != kReporterClock && context_.clocks[clock].empty()) {
    context_.Note(
        "a device's clock is unknown, so its samples are placed from the capture's start");
    const int64_t start_ns = std::min(context_.capture.start_ns, Context::kEndOfTime);
    context_.clocks[clock].Add({clock, 0, time, start_ns, 1e9});
  }
  sample.device = device;
  sample.host_ns = context_.HostNs(clock, time);
  context_.sink.OnSample(sample);
}

void SampleReader::CountRejected(SampleDecoder& decoder) {
  const uint64_t rejected = decoder.TakeRejected();
  if (rejected == 0) return;
  context_.losses[Loss::kUnknownRecords] += rejected;
  context_.Note("system samples with impossible times or values were left out");
}

}  // namespace aclprof
