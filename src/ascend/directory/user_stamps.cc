#include "ascend/directory/user_stamps.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

namespace aclprof::vendor {
namespace {

// Classic ranges have no id. Ours count down, out of the way of mark ids.
constexpr uint32_t kFirstOwnId = UINT32_MAX;

std::string MessageOf(const UserRecord& record) {
  return {record.message, strnlen(record.message, sizeof(record.message))};
}

}  // namespace

void UserStamps::Read(TimedStream& stream) {
  // Segments of long messages, which other threads' records can come between.
  std::map<std::pair<uint64_t, uint16_t>, std::string> continuations;
  std::vector<UserRecord> unfinished;
  for (; !stream.done(); stream.Pop()) {
    const auto record = Load<UserRecord>(stream.front().data());
    std::string message = MessageOf(record);
    const bool extended = record.kind == UserRecord::kExtended;
    if (extended && record.segment != 0) {
      continuations[{record.mark_id, record.segment}] = std::move(message);
    } else if (extended && message.size() >= sizeof(record.message) - 4) {  // Cut at a character.
      unfinished.push_back(record);
    } else {
      Add(record, std::move(message));
    }
  }
  for (const UserRecord& record : unfinished) {
    std::string message = MessageOf(record);
    auto piece = continuations.lower_bound({record.mark_id, 0});
    for (; piece != continuations.end() && piece->first.first == record.mark_id;
         piece = continuations.erase(piece)) {
      message += piece->second;
    }
    Add(record, std::move(message));
  }
}

void UserStamps::Add(const UserRecord& record, std::string message) {
  const auto [number, is_new] = message_numbers_.try_emplace(message, messages_.size());
  if (is_new) messages_.push_back(std::move(message));
  const uint64_t start = std::min(record.start, TimedStream::kNever - 1);
  Range range{.start = start,
              .end = std::clamp(record.end, start, TimedStream::kNever - 1),
              .message = number->second,
              .thread = record.thread,
              .event = record.event};
  if (record.kind == UserRecord::kExtended) {
    range.id = static_cast<uint32_t>(record.mark_id);
    range.domain = record.domain != 0 ? record.domain : StringId("default");
  } else {
    range.id = kFirstOwnId - ranges_.size();
    range.category = record.category;
    range.payload = record.payload;
    range.payload_type = record.payload_type;
  }
  ranges_.push_back(range);
}

void UserStamps::Order() {
  // Reversed, so that of two ranges with the same times the one written last is outermost.
  std::reverse(ranges_.begin(), ranges_.end());
  std::stable_sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) {
    return std::tie(a.thread, a.start, b.end) < std::tie(b.thread, b.start, a.end);
  });
  std::vector<uint32_t> open;
  const auto pop_while = [&](auto is_over) {
    for (; !open.empty() && is_over(ranges_[open.back()]); open.pop_back()) {
      Emit(open.back(), StampKind::kPop, static_cast<uint16_t>(open.size()));
    }
  };
  for (uint32_t i = 0; i < ranges_.size(); ++i) {
    const Range& range = ranges_[i];
    pop_while(
        [&](const Range& top) { return top.thread != range.thread || top.end <= range.start; });
    const bool nests = open.empty() || range.end <= ranges_[open.back()].end;
    if (range.event == UserRecord::kPushPop && nests) {
      open.push_back(i);
      Emit(i, StampKind::kPush, static_cast<uint16_t>(open.size()));
    } else if (range.event == UserRecord::kPushPop || range.event == UserRecord::kStartEnd) {
      Emit(i, StampKind::kRangeStart, range.id);
      Emit(i, StampKind::kRangeStop, range.id);
    } else {
      const bool on_stream = range.event == UserRecord::kStreamMark;
      Emit(i, on_stream ? StampKind::kStreamMark : StampKind::kMark, range.id);
    }
  }
  pop_while([](const Range&) { return true; });
  std::stable_sort(stamps_.begin(), stamps_.end(), [](const RangeStamp& a, const RangeStamp& b) {
    return a.stamp.ticks < b.stamp.ticks;
  });
}

void UserStamps::Emit(uint32_t range, StampKind kind, uint32_t id) {
  const Range& from = ranges_[range];
  const bool ends = kind == StampKind::kPop || kind == StampKind::kRangeStop;
  stamps_.push_back({{.kind = kind, .id = id, .ticks = ends ? from.end : from.start}, range});
}

void UserStamps::GiveUpTo(uint64_t ticks, RecordSink& sink) {
  for (; next_ < stamps_.size() && due_ticks() <= ticks; ++next_) {
    const Stamp& stamp = stamps_[next_].stamp;
    const Range& range = ranges_[stamps_[next_].range];
    const Label label{.message = messages_[range.message],
                      .domain = range.domain,
                      .payload = range.payload,
                      .payload_type = range.payload_type,
                      .category = range.category};
    sink.OnStamps(range.thread, {&stamp, 1}, {&label, 1});
  }
}

}  // namespace aclprof::vendor
