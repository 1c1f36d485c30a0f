#include "format/capture/page_decoder.h"

namespace aclprof {

bool PageDecoder::DecodeTo(size_t end, RecordSink& sink) {
  if (end > sizeof(page_->records)) return false;
  Stamp stamps[sizeof(page_->records) / sizeof(rings::StampRecord)];
  size_t count = 0;
  const auto give_stamps = [&] {
    if (count != 0) sink.OnStamps(page_->header.thread, {stamps, count}, labels_);
    count = 0;
  };

  size_t at = position_;
  while (at + sizeof(rings::Head) <= end) {
    const uint8_t* record = page_->records + at;
    if (*record < static_cast<uint8_t>(rings::Kind::kLabel)) [[likely]] {
      if (at + sizeof(rings::StampRecord) > end) break;
      const auto stamp = Load<rings::StampRecord>(record);
      if (stamp.kind > StampKind::kLaunchStack) break;
      if (stamp.label >= labels_.size() && HasLabel(stamp.kind)) break;
      stamps[count++] = {stamp.ticks, stamp.id, stamp.label, stamp.kind};
      at += sizeof(stamp);
      continue;
    }
    const auto head = Load<rings::Head>(record);
    if (at + rings::RecordSize(head.bytes) > end) break;
    if (!DecodeRecord(head, {record + sizeof(head), head.bytes}, sink)) break;
    at += rings::RecordSize(head.bytes);
  }
  give_stamps();
  position_ = at;
  return at == end;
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
