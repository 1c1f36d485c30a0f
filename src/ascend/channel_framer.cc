#include "ascend/channel_framer.h"

#include <algorithm>

#include "ascend/chips.h"
#include "ascend/layout/decode.h"

namespace aclprof {
namespace {

ChannelFramer::Signature SignatureOf(driver::Channel channel) {
  using enum ChannelId;
  switch (channel) {
    case kHwtsLog:
    case kStarsLog:
    case kFftsPmu:
      return {0xFFFF0000, uint32_t{wire::kMagic} << 16};
    case kTrack:  // No magic, but its own size, after a type below 32.
      return {0xFFFFE000, wire::kTrackBytes << 16};
    case kAicpu:
    case kAicpuCustom:
      return {0xFFFF, reporter::kMagic};
    default:
      return {};
  }
}

}  // namespace

ChannelFramer::ChannelFramer(driver::Channel channel, const DeviceInfo& device,
                             const SampleOrigin& origin)
    : ChannelFramer(RecordBytes(channel, device), SignatureOf(channel)) {
  if (const SampleChannel* samples = FindSampleChannel(channel))
    system_samples_.emplace(*samples, origin);
  has_samples_ = channel == driver::Channel::kFftsSamples ||
                 (channel == driver::Channel::kAicorePmu && device.sample_period_ms != 0);
}

ChannelFramer::ChannelFramer(size_t record_bytes, Signature signature)
    : record_bytes_(std::max(record_bytes, sizeof(uint32_t))), signature_(signature) {
  tail_.reserve(3 * record_bytes_);
}

void ChannelFramer::Feed(Bytes bytes, Consumer consume) {
  if (system_samples_) return system_samples_->Feed(bytes, consume);
  if (!has_samples_) return Cut(bytes, consume);
  bool ended = false;
  Cut(bytes, [&](Bytes records) {
    if (ended) return;
    const Bytes samples = wire::SamplesBeforeEnd(records, record_bytes_);
    ended = samples.size() != records.size();
    if (!samples.empty()) consume(samples);
  });
}

void ChannelFramer::Cut(Bytes bytes, Consumer consume) {
  if (!tail_.empty()) {
    // Two more records are enough to tell a split record from a cut one.
    const size_t borrowed = std::min(bytes.size(), 2 * record_bytes_);
    tail_.insert(tail_.end(), bytes.data(), bytes.data() + borrowed);
    const size_t left = tail_.size() - Frame(tail_, consume);
    if (borrowed == bytes.size()) {
      tail_.erase(tail_.begin(), tail_.end() - static_cast<ptrdiff_t>(left));
      return;
    }
    bytes = bytes.subspan(borrowed - left);
  }
  const Bytes rest = bytes.subspan(Frame(bytes, consume));
  tail_.assign(rest.begin(), rest.end());
}

void ChannelFramer::DropTail() {
  if (system_samples_) system_samples_->DropTail();
  skipped_ += tail_.size();
  tail_.clear();
}

uint64_t ChannelFramer::TakeSkippedBytes() {
  return system_samples_ ? system_samples_->TakeSkippedBytes() : std::exchange(skipped_, 0);
}

size_t ChannelFramer::Frame(Bytes bytes, Consumer consume) {
  size_t begin = 0;
  while (true) {
    size_t end = begin;
    while (bytes.size() - end >= record_bytes_ && CouldStartAt(bytes, end)) end += record_bytes_;
    size_t next = end;
    const bool in_step = CouldStartAt(bytes, end);
    if (!in_step) {
      // If the next record starts inside the last one, that one was cut short.
      next = FindRecord(bytes, end > begin ? end - record_bytes_ + 1 : end);
      if (next < end) end -= record_bytes_;
    }
    if (end > begin) consume(bytes.subspan(begin, end - begin));
    if (in_step) return end;
    skipped_ += next - end;
    begin = next;
  }
}

// Payloads can hold a signature by chance, so ask for two in a row.
size_t ChannelFramer::FindRecord(Bytes bytes, size_t from) const {
  while (!CouldStartAt(bytes, from) || !CouldStartAt(bytes, from + record_bytes_)) ++from;
  return from;
}

bool ChannelFramer::CouldStartAt(Bytes bytes, size_t offset) const {
  return offset + sizeof(uint32_t) > bytes.size() ||
         (Load<uint32_t>(&bytes[offset]) & signature_.mask) == signature_.value;
}

}  // namespace aclprof
