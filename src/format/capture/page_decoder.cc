#include "format/capture/page_decoder.h"

namespace aclprof {

namespace {

// The page was last in another core's cache, and hardware prefetching starts afresh every 4 KiB.
constexpr size_t kReadAhead = 1024;

// Converts stamps until something else comes, and returns where that is.
const uint8_t* TakeStamps(const uint8_t* at, const uint8_t* end, size_t labels, Stamp*& next) {
  Stamp* out = next;
  for (; end - at >= ptrdiff_t{sizeof(rings::StampRecord)}; at += sizeof(rings::StampRecord)) {
    __builtin_prefetch(at + kReadAhead);
    const auto stamp = Load<rings::StampRecord>(at);
    if (stamp.kind > StampKind::kLaunchStack) break;
    if (stamp.label >= labels && HasLabel(stamp.kind)) break;
    *out++ = {stamp.ticks, stamp.id, stamp.label, stamp.kind};
  }
  next = out;
  return at;
}

}  // namespace

bool PageDecoder::DecodeTo(size_t end, RecordSink& sink) {
  if (end > sizeof(page_->records) || end < position_) return false;
  Stamp stamps[sizeof(page_->records) / sizeof(rings::StampRecord)];
  Stamp* next = stamps;
  const uint8_t* at = page_->records + position_;
  const uint8_t* const last = page_->records + end;

  for (;;) {
    at = TakeStamps(at, last, labels_.size(), next);
    const auto left = static_cast<size_t>(last - at);
    if (left < sizeof(rings::Head)) break;
    const auto head = Load<rings::Head>(at);
    if (head.kind < rings::Kind::kLabel || rings::RecordSize(head.bytes) > left) break;
    if (!DecodeRecord(head, {at + sizeof(head), head.bytes}, sink)) break;
    at += rings::RecordSize(head.bytes);
  }
  if (next != stamps) sink.OnStamps(page_->header.thread, {stamps, next}, labels_);
  position_ = at - page_->records;
  return at == last;
}

bool PageDecoder::DecodeRecord(const rings::Head& head, Bytes body, RecordSink& sink) {
  switch (head.kind) {
    case rings::Kind::kLabel: {
      if (body.size() < sizeof(rings::LabelFields)) return false;
      const auto fields = Load<rings::LabelFields>(body.data());
      labels_.push_back({AsText(body.subspan(sizeof(fields))), fields.domain, fields.stack,
                         fields.payload, fields.payload_type, fields.category});
      return true;
    }
    case rings::Kind::kReport: {
      const auto call = static_cast<reporter::Call>(head.detail);
      if (call > reporter::Call::kAdditional || body.size() < sizeof(reporter::InfoHead)) {
        return false;
      }
      sink.OnReport(call, false, body);
      return true;
    }
    case rings::Kind::kChannel:
      if (head.device >= reporter::kMaxDevices) return false;
      sink.OnChannel(head.device, static_cast<driver::Channel>(head.detail), body);
      return true;
  }
  return true;
}

}  // namespace aclprof
