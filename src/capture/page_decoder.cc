#include "capture/page_decoder.h"

#include <algorithm>
#include <utility>

#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"

namespace aclprof {
namespace {

// The page was last in another core's cache, and hardware prefetching starts afresh every 4 KiB.
constexpr size_t kReadAhead = 1024;

// This many stamps in a row are worth a batch of their own, which needs no copy.
constexpr size_t kLongRow = 256;

// The stamps from `at` up to the first other record.
std::span<const Stamp> RowOfStamps(const uint8_t* at, const uint8_t* end, size_t labels) {
  const std::span room(reinterpret_cast<const Stamp*>(at), (end - at) / sizeof(Stamp));
  const auto other = std::find_if(room.begin(), room.end(), [&](const Stamp& stamp) {
    __builtin_prefetch(&stamp + kReadAhead / sizeof(Stamp));
    return stamp.kind > StampKind::kLaunchStack || (stamp.label >= labels && HasLabel(stamp.kind));
  });
  return {room.begin(), other};
}

}  // namespace

size_t PageDecoder::Decode(const rings::Page& page, size_t from, size_t to, RecordSink& sink) {
  if (to > kBytes || from > to) return 0;
  // Finding the earlier labels again costs less than keeping them for every thread.
  label_count_ = 0;
  RecordSink labels_only;
  const size_t reached = Scan(page, 0, from, labels_only);
  return reached == from ? Scan(page, from, to, sink) : reached;
}

size_t PageDecoder::Scan(const rings::Page& page, size_t from, size_t to, RecordSink& sink) {
  Stamp* const gathered = gathered_.data();
  Stamp* next = gathered;
  const auto give = [&](std::span<const Stamp> stamps) {
    if (!stamps.empty()) sink.OnStamps(page.header.thread, stamps, {labels_.data(), label_count_});
  };
  const uint8_t* at = page.records + from;
  const uint8_t* const last = page.records + to;
  const uint8_t* fetched = at;

  for (;;) {
    const std::span row = RowOfStamps(at, last, label_count_);
    if (row.size() >= kLongRow) {
      give({gathered, std::exchange(next, gathered)});
      give(row);
    } else {
      for (const Stamp& stamp : row) *next++ = stamp;
    }
    at += row.size_bytes();
    const auto left = static_cast<size_t>(last - at);
    if (left < sizeof(rings::Head)) break;
    const auto head = Load<rings::Head>(at);
    if (head.kind < rings::Kind::kLabel || rings::RecordSize(head.bytes) > left) break;
    const uint8_t* wanted = std::min(at + head.bytes + kReadAhead, last);
    for (fetched = std::max(fetched, at); fetched < wanted; fetched += 64)
      __builtin_prefetch(fetched);
    if (!DecodeRecord(head, {at + sizeof(head), head.bytes}, sink)) break;
    at += rings::RecordSize(head.bytes);
  }
  give({gathered, next});
  return at - page.records;
}

bool PageDecoder::DecodeRecord(const rings::Head& head, Bytes body, RecordSink& sink) {
  switch (head.kind) {
    case rings::Kind::kLabel: {
      if (body.size() < sizeof(rings::LabelFields)) return false;
      const auto fields = Load<rings::LabelFields>(body.data());
      labels_[label_count_++] = {AsText(body.subspan(sizeof(fields))),
                                 fields.domain,
                                 fields.stack,
                                 fields.payload,
                                 fields.payload_type,
                                 fields.category};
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
      if (head.device >= kMaxDevices) return false;
      sink.OnChannel(head.device, static_cast<driver::Channel>(head.detail), body);
      return true;
  }
  return true;
}

}  // namespace aclprof
