#include "capture/report_codec.h"

#include "ascend/layout/reporter.h"

namespace aclprof {
namespace {

using reporter::Call;

// Every report has a time here, and a range has its end right after.
constexpr size_t kTimeOffset = offsetof(reporter::InfoHead, time);
constexpr size_t kTrackStream = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, stream);
constexpr size_t kTrackTask = sizeof(reporter::InfoHead) + offsetof(reporter::TaskTrack, task);
constexpr size_t kMaxReportBytes = 0xFFFF;

size_t TimeBytes(Call call, size_t size) {
  return call == Call::kApi && size >= sizeof(reporter::Api) ? 16 : 8;
}

bool IsTrack(Call call, const uint8_t* record, size_t size) {
  return call == Call::kCompact && size >= kTrackTask + 2 &&
         reporter::Is<reporter::TaskTrack>(Load<reporter::Head>(record));
}

bool IsEventOrMemory(Call call, const uint8_t* head) {
  return call == Call::kEvent ||
         (call == Call::kAdditional &&
          reporter::Is<reporter::OperatorMemory>(Load<reporter::Head>(head)));
}

bool IsLongCall(const uint8_t* record, size_t time_bytes) {
  constexpr uint64_t kLongTicks = 1 << 18;  // From 0.1 to 10 ms, by the counter's frequency.
  const uint8_t* times = record + kTimeOffset;
  return time_bytes == 16 && Load<uint64_t>(times + 8) - Load<uint64_t>(times) > kLongTicks;
}

// A template opens with the record's size and call.
struct Lead {
  explicit Lead(uint64_t number)
      : call(static_cast<Call>(number & 3)), size(number >> 2), time_bytes(TimeBytes(call, size)) {}

  Call call;
  size_t size;
  size_t time_bytes;
};

Bytes TakeReportTemplate(Cursor& templates) {
  const uint8_t* begin = templates.Raw(0).data();
  const Lead lead(templates.Number());
  if (lead.size < sizeof(reporter::InfoHead) || lead.size > kMaxReportBytes) return {};
  const Bytes body = templates.Raw(lead.size - lead.time_bytes);
  return templates.ok() ? Bytes(begin, body.data() + body.size()) : Bytes();
}

bool HasEventsOrMemory(Cursor templates) {
  while (!templates.done()) {
    Cursor stored(TakeReportTemplate(templates));
    if (stored.done()) return true;  // For the decoder to find the damage.
    const Lead lead(stored.Number());
    if (IsEventOrMemory(lead.call, stored.Raw(kTimeOffset).data())) return true;
  }
  return false;
}

}  // namespace

[[gnu::flatten]] void ReportEncoder::Add(Call call, Bytes record) {
  const size_t time_bytes = TimeBytes(call, record.size());
  uint8_t* times = times_.Reserve(2 * kMaxVarintBytes);
  for (size_t at = kTimeOffset; at < kTimeOffset + time_bytes; at += 8) {
    const auto time = Load<uint64_t>(record.data() + at);
    times = PutVarint(times, ZigZag(time - time_));
    time_ = time;
  }
  times_.Commit(times);

  const uint64_t lead = record.size() << 2 | static_cast<uint8_t>(call);
  const uint8_t* rest = record.data() + kTimeOffset + time_bytes;
  size_t rest_bytes = record.size() - kTimeOffset - time_bytes;
  // A track's task id lies in the first word after its time.
  constexpr size_t kTaskShift = 8 * (kTrackTask - sizeof(reporter::InfoHead));
  static_assert(kTaskShift < 64 && kTimeOffset + 8 == sizeof(reporter::InfoHead));
  uint64_t first = 0;
  const size_t first_bytes = std::min(rest_bytes, sizeof(first));
  first_bytes == 8 ? std::memcpy(&first, rest, 8) : std::memcpy(&first, rest, first_bytes);
  if (IsTrack(call, record.data(), record.size())) {
    uint16_t& last = last_task_[record[kTrackStream] % last_task_.size()];
    const auto task = static_cast<uint16_t>(first >> kTaskShift);
    const auto delta = static_cast<uint16_t>(task - std::exchange(last, task));
    first ^= static_cast<uint64_t>(task ^ delta) << kTaskShift;
  }
  rest += first_bytes;
  rest_bytes -= first_bytes;

  if (const uint8_t* known = templates_.Expected(); known != nullptr && first_bytes == 8) {
    // Every lead of a record this long takes at least two bytes, and most take just those.
    const auto two_bytes = static_cast<uint16_t>((lead & 0x7F) | 0x80 | lead >> 7 << 8);
    if (lead < 1 << 14 && Load<uint16_t>(known) == two_bytes &&
        std::memcmp(known + 2, record.data(), kTimeOffset) == 0 &&
        Load<uint64_t>(known + 2 + kTimeOffset) == first &&
        std::memcmp(known + 2 + kTimeOffset + 8, rest, rest_bytes) == 0) {
      return templates_.AddExpected();
    }
  }
  uint8_t* const draft = templates_.Draft(kMaxVarintBytes + record.size());
  uint8_t* end = std::copy_n(record.data(), kTimeOffset, PutVarint(draft, lead));
  end = std::copy_n(rest, rest_bytes, std::copy_n(BytesOf(first).data(), first_bytes, end));
  templates_.Add(draft, end - draft);
}

void ReportEncoder::MoveTo(Columns& out) {
  templates_.MoveTo(out, times_);
  time_ = 0;
  last_task_ = {};
}

[[gnu::flatten]] bool DecodeReports(Bytes section, RecordSink& sink, Parts parts) {
  Cursor columns(section);
  const Bytes bodies = columns.Blob();
  if (parts == Parts::kBeforeWindow && !HasEventsOrMemory(Cursor(bodies))) return true;
  Cursor times(columns.Blob());
  TemplateDecoder templates(bodies, columns.done() ? Bytes() : columns.Blob());
  uint64_t time = 0;
  std::array<uint16_t, 64> last_task{};
  uint8_t record[kMaxReportBytes];

  while (!templates.done() && times.ok()) {
    Cursor stored(templates.Next(TakeReportTemplate));
    if (stored.done()) return false;
    const auto [call, size, time_bytes] = Lead(stored.Number());
    for (size_t at = kTimeOffset; at < kTimeOffset + time_bytes; at += 8) {
      Store(record + at, time += UnZigZag(times.Number()));
    }
    const Bytes body = stored.Raw(size - time_bytes);
    std::memcpy(record, body.data(), kTimeOffset);
    if (parts != Parts::kAll && !IsEventOrMemory(call, record) && !IsLongCall(record, time_bytes))
      continue;
    std::copy(body.begin() + kTimeOffset, body.end(), record + kTimeOffset + time_bytes);
    if (IsTrack(call, record, size)) {
      uint16_t& last = last_task[record[kTrackStream] % last_task.size()];
      Store(record + kTrackTask, last += Load<uint16_t>(record + kTrackTask));
    }
    sink.OnReport(call, false, {record, size});
  }
  return columns.ok() && times.ok();
}

}  // namespace aclprof
