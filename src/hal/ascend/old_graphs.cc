#include "hal/ascend/old_graphs.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "ascend/layout/wire.h"
#include "base/clock.h"
#include "base/guarded.h"
#include "collector/process_dictionary.h"

namespace aclprof {
namespace {

// A model without tasks of its own has dynamic shapes, and nothing shows when it is unloaded.
constexpr size_t kMaxLoadsWithoutTasks = 1024;

using StreamKey = OldGraphs::StreamKey;
using ThreadTime = std::pair<uint32_t, uint64_t>;

template <typename Payload>
std::optional<Payload> PayloadOf(reporter::Call call, Bytes record) {
  const bool has_payload = call == reporter::Call::kCompact || call == reporter::Call::kAdditional;
  if (!has_payload || !reporter::Is<Payload>(Load<reporter::Head>(record.data())))
    return std::nullopt;
  return LoadPadded<Payload>(record.subspan(sizeof(reporter::InfoHead)));
}

// A range begins where every other report has its time.
ThreadTime MomentOf(Bytes record) {
  static_assert(offsetof(reporter::Api, begin) == offsetof(reporter::InfoHead, time));
  const auto info = Load<reporter::InfoHead>(record.data());
  return {uint32_t{info.head.thread}, uint64_t{info.time}};
}

bool DestroysStream(const reporter::TaskTrack& track) {
  return track.task == wire::kDestroyFlip && track.flips == wire::kDestroyFlip;
}

// What a report says about one place on a stream. A later report about that place replaces it.
struct Claim {
  enum class Kind : uint8_t { kTrack, kCapturedOperator, kCapturedStream };
  StreamKey stream;
  Kind kind;
  uint32_t task;

  auto operator<=>(const Claim&) const = default;
};

std::optional<Claim> ClaimOf(reporter::Call call, Bytes record) {
  using enum Claim::Kind;
  if (const auto track = PayloadOf<reporter::TaskTrack>(call, record)) {
    return Claim{
        {+track->device, +track->stream}, kTrack, uint32_t{track->flips} << 16 | track->task};
  }
  if (const auto op = PayloadOf<reporter::CapturedOperator>(call, record)) {
    return Claim{{+op->device, +op->stream}, kCapturedOperator, op->task};
  }
  if (const auto captured = PayloadOf<reporter::CapturedStream>(call, record)) {
    return Claim{{+captured->device, +captured->model_stream}, kCapturedStream, 0};
  }
  return std::nullopt;
}

// Reads all the reports once, and can then judge each.
class GraphCensus {
 public:
  explicit GraphCensus(std::map<StreamKey, uint64_t> destroyed)
      : destroyed_(std::move(destroyed)) {}

  void Read(reporter::Call call, Bytes record) {
    const auto [thread, time] = MomentOf(record);
    const auto head = Load<reporter::Head>(record.data());
    if (const std::optional<Claim> claim = ClaimOf(call, record)) {
      claims_.push_back({*claim, time, thread});
      if (const auto captured = PayloadOf<reporter::CapturedStream>(call, record)) {
        ReadCapturedStream(*captured, time);
      } else if (const auto track = PayloadOf<reporter::TaskTrack>(call, record);
                 track && DestroysStream(*track)) {
        Destroy(claim->stream, time);
      }
    } else if (call == reporter::Call::kApi) {
      launches_.push_back({thread, time, LoadPadded<reporter::Api>(record).end});
    } else if (call == reporter::Call::kEvent && head.type == reporter::kModelLoad) {
      load_events_.emplace_back(thread, LoadPadded<reporter::Event>(record).item, time);
    }
  }

  // Returns whether anything is obsolete.
  bool Judge() {
    std::ranges::sort(claims_);
    for (const TimedClaim& timed : claims_) {
      any_ |= IsGone(timed.claim, timed.time);
      if (timed.claim.kind != Claim::Kind::kTrack) continue;
      const bool replaced = LatestOf(timed.claim) > timed.time;
      tracks_.push_back({{timed.thread, timed.time}, IsGone(timed.claim, timed.time), replaced});
    }
    std::ranges::sort(tracks_, {}, &JudgedTrack::at);
    JudgeLoads();
    for (const Span& launch : launches_) {
      const std::span<const JudgedTrack> tracks = TracksIn(launch);
      if (!tracks.empty() && std::ranges::all_of(tracks, &JudgedTrack::gone))
        gone_.push_back(launch);
    }
    for (size_t i = 1; i < tracks_.size(); ++i) {
      const auto& [before, after] = std::tie(tracks_[i - 1], tracks_[i]);
      if (before.gone && after.gone && before.at.first == after.at.first) {
        gone_.push_back({before.at.first, before.at.second, after.at.second});
      }
    }
    MergeSpans(gone_);
    MergeSpans(gone_loads_);
    return any_ || !gone_loads_.empty();
  }

  bool IsObsolete(reporter::Call call, Bytes record) const {
    const ThreadTime at = MomentOf(record);
    const std::optional<Claim> claim = ClaimOf(call, record);
    // A load lasts as a whole, or its two events could be parted.
    if ((!claim || claim->kind == Claim::Kind::kTrack) && Covers(loads_, at))
      return Covers(gone_loads_, at);
    return claim ? IsGone(*claim, at.second) : Covers(gone_, at);
  }

 private:
  struct TimedClaim {
    Claim claim;
    uint64_t time;
    uint32_t thread;

    auto operator<=>(const TimedClaim&) const = default;
  };
  struct JudgedTrack {
    ThreadTime at;
    bool gone;
    bool replaced;
  };
  struct Span {  // Both ends count.
    uint32_t thread;
    uint64_t begin;
    uint64_t end;

    auto operator<=>(const Span&) const = default;
  };

  void Destroy(StreamKey stream, uint64_t time) {
    destroyed_[stream] = std::max(destroyed_[stream], time);
  }

  // The record of a destroyed graph names no stream of its own.
  void ReadCapturedStream(const reporter::CapturedStream& captured, uint64_t time) {
    const StreamKey stream{+captured.device, +captured.model_stream};
    if (captured.destroyed != 1) {
      model_of_[stream] = captured.model;
      return;
    }
    Destroy(stream, time);  // So that this record goes too.
    for (const auto& [other, model] : model_of_) {
      if (other.first == stream.first && model == captured.model) Destroy(other, time);
    }
    std::erase_if(model_of_, [&](const auto& entry) {
      return entry.first.first == stream.first && entry.second == captured.model;
    });
  }

  uint64_t LatestOf(const Claim& claim) const {
    const auto after = std::ranges::upper_bound(claims_, claim, {}, &TimedClaim::claim);
    return after != claims_.begin() && std::prev(after)->claim == claim ? std::prev(after)->time
                                                                        : 0;
  }

  bool IsGone(const Claim& claim, uint64_t time) const {
    const auto destroyed = destroyed_.find(claim.stream);
    return (destroyed != destroyed_.end() && destroyed->second >= time) || LatestOf(claim) > time;
  }

  std::span<const JudgedTrack> TracksIn(const Span& span) const {
    return {
        std::ranges::lower_bound(tracks_, ThreadTime(span.thread, span.begin), {},
                                 &JudgedTrack::at),
        std::ranges::upper_bound(tracks_, ThreadTime(span.thread, std::max(span.begin, span.end)),
                                 {}, &JudgedTrack::at)};
  }

  // A load is two events with the same thread and model.
  void JudgeLoads() {
    std::vector<Span> without_tasks;
    std::ranges::sort(load_events_);
    for (size_t i = 0; i + 1 < load_events_.size(); ++i) {
      const auto [thread, model, begin] = load_events_[i];
      const auto [next_thread, next_model, end] = load_events_[i + 1];
      if (thread != next_thread || model != next_model) continue;
      ++i;
      const Span& load = loads_.emplace_back(Span{thread, begin, end});
      const std::span<const JudgedTrack> tracks = TracksIn(load);
      if (tracks.empty()) {
        without_tasks.push_back(load);
      } else if (std::ranges::any_of(tracks, &JudgedTrack::replaced) ||
                 std::ranges::all_of(tracks, &JudgedTrack::gone)) {
        gone_loads_.push_back(load);
      }
    }
    MergeSpans(loads_);
    std::ranges::sort(without_tasks, std::greater(), &Span::end);
    for (size_t i = kMaxLoadsWithoutTasks; i < without_tasks.size(); ++i) {
      gone_loads_.push_back(without_tasks[i]);
    }
  }

  // Sorts them, and joins those that overlap.
  static void MergeSpans(std::vector<Span>& spans) {
    std::ranges::sort(spans);
    size_t count = 0;
    for (const Span& span : spans) {
      if (count != 0 && spans[count - 1].thread == span.thread &&
          span.begin <= spans[count - 1].end) {
        spans[count - 1].end = std::max(spans[count - 1].end, span.end);
      } else {
        spans[count++] = span;
      }
    }
    spans.resize(count);
  }

  static bool Covers(const std::vector<Span>& spans, ThreadTime at) {
    const auto after = std::ranges::upper_bound(spans, Span{at.first, at.second, UINT64_MAX});
    return after != spans.begin() && std::prev(after)->thread == at.first &&
           at.second <= std::prev(after)->end;
  }

  std::map<StreamKey, uint64_t> destroyed_;
  std::map<StreamKey, uint16_t> model_of_;  // Of captured graphs.
  std::vector<TimedClaim> claims_;
  std::vector<Span> launches_;
  std::vector<std::tuple<uint32_t, uint64_t, uint64_t>> load_events_;  // Thread, model and time.

  std::vector<JudgedTrack> tracks_;
  std::vector<Span> loads_;
  std::vector<Span> gone_loads_;
  std::vector<Span> gone_;  // Outside loads.
  bool any_ = false;
};

}  // namespace

void OldGraphs::Watch(reporter::Call call, bool persistent, Bytes record) noexcept {
  changed_ |= persistent;
  const auto track = PayloadOf<reporter::TaskTrack>(call, record);
  if (!track || !DestroysStream(*track)) return;
  changed_ = true;
  // Without memory, the graph stays until its ids are used again.
  Guarded([&] {
    destroyed_[{+track->device, +track->stream}] = MomentOf(record).second;
  }).IgnoreError();
}

// A search reads every report, so it waits until they have doubled or its last cost is long past.
ReportLog OldGraphs::Forget(uint64_t given, int64_t now_ns) {
  constexpr size_t kLeastGrowth = 256 << 10;
  constexpr int64_t kRestPerCost = 200;
  ProcessDictionary& dictionary = ProcessDictionary::Get();
  if (!changed_) return {};
  if (now_ns < next_search_ns_ && dictionary.raw_report_bytes() < 2 * bytes_kept_ + kLeastGrowth) {
    return {};
  }
  const int64_t cpu_before_ns = ClockNs(CLOCK_THREAD_CPUTIME_ID);
  next_search_ns_ = now_ns + kSecond;  // In case it throws.
  bytes_kept_ = dictionary.raw_report_bytes();

  GraphCensus census(destroyed_);
  dictionary.reports().ForEach(
      0, given, [&](const ReportLog::Entry& report) { census.Read(report.kind, report.record); });
  ReportLog forgotten;
  if (census.Judge()) {
    forgotten = dictionary.Forget(
        given, [&](ReportKind kind, Bytes record) { return census.IsObsolete(kind, record); });
  }
  destroyed_.clear();
  changed_ = false;
  bytes_kept_ = dictionary.raw_report_bytes();
  next_search_ns_ = now_ns + kRestPerCost * (ClockNs(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns);
  return forgotten;
}

}  // namespace aclprof
