#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ascend/layout/driver.h"
#include "ascend/samples/raw_samples.h"
#include "base/bytes.h"
#include "records/record_sink.h"

namespace aclprof {

// Cuts a byte stream into whole records. Reads end anywhere, and an overrun or a damaged file
// shifts every later record, so the framer carries tails over and finds its place again.
class ChannelFramer {
 public:
  using Consumer = absl::FunctionRef<void(Bytes whole_records)>;

  // What the first four bytes of every record have in common. The default matches anything.
  struct Signature {
    uint32_t mask = 0;
    uint32_t value = 0;
  };

  // The records that it gives for a channel of system samples are Readings.
  ChannelFramer(driver::Channel channel, const DeviceInfo& device, const SampleOrigin& origin = {});
  ChannelFramer(size_t record_bytes, Signature signature);

  // Gives `consume` views of `bytes` itself, where it can.
  void Feed(Bytes bytes, Consumer consume);

  // The stream has ended or has a hole here: an unfinished record counts as skipped.
  void DropTail();

  uint64_t TakeSkippedBytes();
  size_t record_bytes() const { return record_bytes_; }

 private:
  void Cut(Bytes bytes, Consumer consume);
  // Returns how many bytes it is done with; the rest may be the start of a record.
  size_t Frame(Bytes bytes, Consumer consume);
  size_t FindRecord(Bytes bytes, size_t from) const;
  bool CouldStartAt(Bytes bytes, size_t offset) const;

  size_t record_bytes_;
  Signature signature_;
  bool has_samples_ = false;
  std::optional<SampleFramer> system_samples_;
  std::vector<uint8_t> tail_;
  uint64_t skipped_ = 0;
};

}  // namespace aclprof
