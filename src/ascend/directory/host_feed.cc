#include <algorithm>
#include <cmath>

#include "ascend/directory/feeds.h"

namespace aclprof::vendor {
namespace {

constexpr ChannelFramer::Signature kHostMagic{0xFFFF, reporter::kMagic};
// The magic alone will not do: these records hold it twice.
constexpr ChannelFramer::Signature kUserMagic{0xFFFFFFFF,
                                              uint32_t{kLevelUser} << 16 | reporter::kMagic};

bool IsEvent(const uint8_t* record) {
  return Load<uint64_t>(record + offsetof(reporter::Event, all_ones)) == UINT64_MAX;
}

uint64_t InfoTicks(const uint8_t* record) {
  return Load<uint64_t>(record + offsetof(reporter::InfoHead, time));
}

uint64_t ApiTicks(const uint8_t* record) {
  return Load<uint64_t>(
      record + (IsEvent(record) ? offsetof(reporter::Event, time) : offsetof(reporter::Api, end)));
}

// Whether a record means nothing once its own task has run.
bool IsTransient(const HostFile& file, Bytes record) {
  if (file.call == reporter::Call::kApi) return !IsEvent(record.data());
  if (file.level != kLevelRuntime) return file.level != kLevelModel;
  const auto track = LoadPadded<reporter::TaskTrack>(record.subspan(sizeof(reporter::InfoHead)));
  return file.type == reporter::MemcpyInfo::kType ||
         (file.type == reporter::TaskTrack::kType && track.task_type != reporter::kTrackFlip);
}

bool HasName(const HostFile& file, Bytes record) {
  if (Load<reporter::Head>(record.data()).level == kLevelNode) return true;
  return file.type == reporter::TaskTrack::kType &&
         Load<reporter::TaskTrack>(&record[sizeof(reporter::InfoHead)]).kernel_name != 0;
}

}  // namespace

// A long double holds any tick count or time exactly.
int64_t Pace::ToNs(uint64_t ticks) const {
  if (ticks == TimedStream::kNever) return kNeverNs;
  const long double ns =
      (static_cast<long double>(ticks) - anchor_.ticks) * 1e9L / anchor_.nominal_hz;
  return static_cast<int64_t>(
      std::clamp<long double>(ns + anchor_.host_ns, INT64_MIN + 1, kNeverNs - 1));
}

uint64_t Pace::ToTicks(int64_t ns) const {
  if (ns >= kNeverNs - 1) return TimedStream::kNever - 1;
  const long double ticks =
      (static_cast<long double>(ns) - anchor_.host_ns) * anchor_.nominal_hz / 1e9L;
  return static_cast<uint64_t>(
      std::clamp<long double>(ticks + anchor_.ticks + 2, 0, TimedStream::kNever - 1));
}

void HostFeed::Add(const HostFile& file, bool persistent, SliceReader slices) {
  streams_.push_back({&file, persistent,
                      std::make_unique<TimedStream>(
                          std::move(slices), ChannelFramer(file.record_bytes(), kHostMagic),
                          file.call == reporter::Call::kApi ? ApiTicks : InfoTicks)});
}

void HostFeed::AddUserRecords(SliceReader slices) {
  TimedStream stream(std::move(slices), ChannelFramer(sizeof(UserRecord), kUserMagic), InfoTicks);
  stamps_.Read(stream);
  stamp_bytes_ += stream.bytes_read();
}

void HostFeed::Start() {
  stamps_.Order();
  std::stable_sort(streams_.begin(), streams_.end(),
                   [](const Stream& a, const Stream& b) { return a.file < b.file; });
}

std::optional<int64_t> HostFeed::FirstLaunchNs() const {
  for (const Stream& stream : streams_) {
    if (stream.file->type == reporter::TaskTrack::kType && !stream.persistent &&
        !stream.records->done()) {
      return pace_.ToNs(stream.records->due_ticks());
    }
  }
  return std::nullopt;
}

int64_t HostFeed::DueNs() const {
  uint64_t ticks = stamps_.due_ticks();
  for (const Stream& stream : streams_) ticks = std::min(ticks, stream.records->due_ticks());
  return pace_.ToNs(ticks);
}

void HostFeed::GiveUpTo(int64_t ns, bool skim, RecordSink& sink) {
  const uint64_t last = pace_.ToTicks(ns);
  stamps_.GiveUpTo(last, sink);
  // Merged record by record, they come back into the order in which they were reported.
  while (true) {
    const Stream* next = nullptr;
    uint64_t earliest = last + 1;
    for (const Stream& stream : streams_) {
      if (stream.records->due_ticks() >= earliest) continue;
      earliest = stream.records->due_ticks();
      next = &stream;
    }
    if (next == nullptr) return;
    Give(*next, skim, sink);
    next->records->Pop();
  }
}

void HostFeed::Give(const Stream& stream, bool skim, RecordSink& sink) {
  const HostFile& file = *stream.file;
  const Bytes record = stream.records->front();
  if (skim && !stream.persistent && IsTransient(file, record)) return;
  gave_names_ = gave_names_ || HasName(file, record);
  if (file.call == reporter::Call::kApi) {
    const reporter::Call call = IsEvent(record.data()) ? reporter::Call::kEvent : file.call;
    sink.OnReport(call, stream.persistent, record);
  } else if (Load<reporter::Head>(record.data()).type == file.type) {
    sink.OnReport(file.call, stream.persistent, record);
  } else {
    // Releases of CANN number some types differently. The file's name says what it holds.
    std::array<uint8_t, reporter::kAdditionalBytes> copy;
    std::copy(record.begin(), record.end(), copy.begin());
    Store(&copy[offsetof(reporter::Head, type)], file.type);
    sink.OnReport(file.call, stream.persistent, Bytes(copy).first(record.size()));
  }
}

uint64_t HostFeed::bytes_read() const {
  uint64_t bytes = stamp_bytes_;
  for (const Stream& stream : streams_) bytes += stream.records->bytes_read();
  return bytes;
}

}  // namespace aclprof::vendor
