// Rates are bytes over the time since the previous sample, on the device's clock. A sample whose
// time does not advance, or whose rate is impossible, is left out with a note. The vendor's parser
// rounds the times of HBM and the LLC to 256 ns, so its rates can differ from ours in the sixth
// digit.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "ascend/samples/sample_channel.h"
#include "records/record_sink.h"

namespace aclprof {

// What a channel's `decode` may ask, and where it puts its samples. Times are filled in here.
class SampleOutput {
 public:
  virtual ~SampleOutput() = default;

  virtual const DeviceInfo& device() const = 0;
  // The last reading of the time before, if there was one.
  virtual const std::optional<Reading>& previous() const = 0;
  // From the start of the collection to these readings, or 0 if that is not one sampling period.
  virtual int64_t SinceStartNs() const = 0;

  // For values that hold at an instant.
  virtual void AddLevel(const Sample& sample) = 0;
  // For bytes moved in `interval_ns`. If that is 0, it is since the instance's previous sample.
  virtual void AddAmount(Sample sample) = 0;
};

// Makes samples of the readings of one channel of one device.
class SampleDecoder final : private SampleOutput {
 public:
  // Gets a sample that lacks only its host time, and its time on the channel's clock.
  using Consumer = std::function<void(const Sample&, uint64_t time)>;

  // `start` is when the collection began on the channel's clock, or 0.
  SampleDecoder(const SampleChannel& channel, const DeviceInfo& device, uint64_t start,
                Consumer consume)
      : channel_(channel), device_(device), start_(start), consume_(std::move(consume)) {}

  // The readings of the latest time wait for a later one, or for Flush.
  void Add(Bytes readings);
  void Flush();

  // How many readings and samples were left out because they cannot be true.
  uint64_t TakeRejected() { return std::exchange(rejected_, 0); }

 private:
  const DeviceInfo& device() const override { return device_; }
  const std::optional<Reading>& previous() const override { return previous_; }
  int64_t SinceStartNs() const override;
  void AddLevel(const Sample& sample) override;
  void AddAmount(Sample sample) override;

  const SampleChannel& channel_;
  const DeviceInfo device_;
  const uint64_t start_;
  const Consumer consume_;
  std::vector<Reading> pending_;
  std::optional<Reading> previous_;
  std::map<std::pair<Series, uint32_t>, uint64_t> latest_;  // The time of each instance.
  uint64_t rejected_ = 0;
};

}  // namespace aclprof
