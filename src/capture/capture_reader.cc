#include "capture/capture_reader.h"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "ascend/chips.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "capture/chunk_decoder.h"
#include "capture/late_ranges.h"
#include "capture/old_samples.h"
#include "capture/recovery.h"
#include "capture/rings.h"
#include "capture/running_tasks.h"
#include "capture/segment_reader.h"
#include "capture/shared_rings.h"

namespace aclprof {
namespace {

namespace fs = std::filesystem;

// How far a launch can precede its task, and a task the reading of its records.
constexpr int64_t kLookBehindNs = 5 * kSecond;
constexpr int64_t kLookAheadNs = 2 * kSecond;

std::map<uint64_t, fs::path> ListSegments(const fs::path& directory) {
  std::map<uint64_t, fs::path> segments;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    if (const auto number = SegmentNumber(entry->path().filename().native())) {
      segments[*number] = entry->path();
    }
  }
  return segments;
}

// The first release recorded into the file itself, and held a lock on it meanwhile.
// Only this form of the query also sees our own.
bool IsBeingWritten(const fs::path& rings) {
  const UniqueFd fd(open(rings.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  return fd && fcntl(fd.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

// What a capture says about itself.
class Description : public ChunkSink {
 public:
  void OnCapture(const CaptureInfo& capture) override { info = capture; }
  void OnDevice(const DeviceInfo& device) override {
    const auto known = std::find_if(devices.begin(), devices.end(),
                                    [&](const DeviceInfo& other) { return other.id == device.id; });
    // Counters can come and go while a device serves several consumers.
    if (known == devices.end()) {
      devices.push_back(device);
    } else if (!device.metric_group.empty()) {
      *known = device;
    }
  }
  void OnReport(reporter::Call call, bool /*persistent*/, Bytes record) override {
    late_ranges.Collect(call, record);
  }
  void OnAnchor(const ClockAnchor& anchor) override {
    if (anchor.clock != kUnixClock) return;
    wall_clock.Add(anchor.host_ns, static_cast<int64_t>(anchor.ticks - anchor.host_ns));
  }
  void OnEnd() override { ended = true; }

  std::optional<CaptureInfo> info;
  std::vector<DeviceInfo> devices;
  LateRanges late_ranges;
  WallClock wall_clock;
  bool ended = false;
};

// One pass over a capture: keeps what recovery will need, and keeps stamps true across a gap.
class Pass : public ChunkSink {
 public:
  Pass(const CaptureInfo& info, LateRanges late_ranges)
      : info_(info), late_ranges_(std::move(late_ranges)) {}

  // Always the last that was written, which alone has the step window.
  void OnCapture(const CaptureInfo&) override { ChunkSink::OnCapture(info_); }
  void OnPageMark(const PageMark& mark) override { marks_[mark.page] = mark; }

  void OnReport(reporter::Call call, bool persistent, Bytes record) override {
    if (persistent) {
      for (const reporter::Api& range : late_ranges_.TakeUpTo(call, record)) {
        ChunkSink::OnReport(reporter::Call::kApi, true, BytesOf(range));
      }
    }
    ChunkSink::OnReport(call, persistent, record);
  }

  void OnDevice(const DeviceInfo& device) override {
    devices_[device.id] = device;
    ChunkSink::OnDevice(device);
  }

  void OnChannel(uint32_t device, ChannelId channel, Bytes records) override {
    if (!skips_tasks_ || !RunningTasks::IsTaskLog(channel))
      return ChunkSink::OnChannel(device, channel, records);
    running_.Add(device, channel, RecordBytes(channel, devices_[device]), records);
  }

  void SkipTasks(bool skip) {
    if (std::exchange(skips_tasks_, skip) && !skip) running_.GiveTo(*this);
  }

  void OnLoss(Loss cause, uint64_t count) override {
    losses_[cause] += count;
    if (cause == Loss::kStampsNotWritten) NoteGap();
    ChunkSink::OnLoss(cause, count);
  }

  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override {
    if (!after_gap_) return ChunkSink::OnStamps(thread, stamps, labels);
    // The gap can hide a pop and a push, and then the next pop would close the wrong range.
    uint64_t& open = pushes_since_gap_[thread];
    std::vector<Stamp> kept;
    for (const Stamp& stamp : stamps) {
      if (stamp.kind == StampKind::kPush) ++open;
      if (stamp.kind == StampKind::kPop) {
        if (open == 0) continue;
        --open;
      }
      kept.push_back(stamp);
    }
    ChunkSink::OnStamps(thread, kept, labels);
  }

  void NoteGap() {
    after_gap_ = true;
    pushes_since_gap_.clear();
  }

  void Recover(Bytes rings) {
    std::vector<PageMark> marks;
    marks.reserve(marks_.size());
    for (const auto& [page, mark] : marks_) marks.push_back(mark);
    RecoverRings(rings, marks, LossCounts(losses_), *this);
  }

 private:
  const CaptureInfo& info_;
  LateRanges late_ranges_;
  absl::flat_hash_map<uint64_t, PageMark> marks_;
  LossCounts losses_;
  std::map<uint32_t, DeviceInfo> devices_;
  bool skips_tasks_ = false;
  RunningTasks running_;
  bool after_gap_ = false;
  absl::flat_hash_map<uint32_t, uint64_t> pushes_since_gap_;
};

class CaptureReader : public RecordSource {
 public:
  explicit CaptureReader(fs::path directory) : directory_(std::move(directory)) {}

  absl::Status Open();

  const CaptureInfo& info() const override { return info_; }
  const std::vector<DeviceInfo>& devices() const override { return devices_; }
  bool can_skip_tasks() const override { return true; }
  absl::Status Read(RecordSink& sink, const ReadOptions& options) override;

 private:
  struct Chunk : SegmentReader::Place {
    size_t segment;
  };

  absl::Status Index(const fs::path& segment, bool is_last, Description& description);
  bool HasRings(const std::optional<CaptureInfo>& info) const;
  std::pair<int64_t, int64_t> WantedTimes(const ReadOptions& options) const;
  void FinishAbrupt(Pass& pass) const;

  const fs::path directory_;
  std::vector<fs::path> segments_;
  std::vector<Chunk> chunks_;  // Without the second copy of each state chunk.
  ChunkUnpacker unpacker_;
  CaptureInfo info_;
  std::vector<DeviceInfo> devices_;
  LateRanges late_ranges_;
  bool ended_ = false;
  std::vector<std::string> notes_;
  uint64_t damaged_bytes_ = 0;
};

absl::Status CaptureReader::Open() {
  const auto segments = ListSegments(directory_);
  Description description;
  for (const auto& [number, path] : segments) {
    absl::Status status = Index(path, number == segments.rbegin()->first, description);
    if (absl::IsUnimplemented(status)) return status;
    if (!status.ok()) notes_.emplace_back(status.message());
  }
  if (!description.info) {
    return absl::DataLossError(absl::StrCat(directory_.native(), " holds no readable capture",
                                            notes_.empty() ? "" : ": " + notes_.front()));
  }
  if (const uint64_t missing = segments.rbegin()->first + 1 - segments.size(); missing != 0) {
    notes_.push_back(
        absl::StrCat(missing, " earlier segments are gone; a storage limit removes the oldest"));
  }
  info_ = *std::move(description.info);
  if (description.wall_clock.Leaves(info_.epoch_ns)) {
    info_.wall_clock = std::make_shared<WallClock>(std::move(description.wall_clock));
    if (const auto steps = info_.wall_clock->DescribeSteps(info_.start_ns))
      notes_.push_back(*steps);
  }
  devices_ = std::move(description.devices);
  std::sort(devices_.begin(), devices_.end(), [](auto& a, auto& b) { return a.id < b.id; });
  late_ranges_ = std::move(description.late_ranges);
  late_ranges_.EndCollecting();
  ended_ = description.ended;
  return absl::OkStatus();
}

// The shared memory comes first, here and below, because a rescue moves it into the file.
bool CaptureReader::HasRings(const std::optional<CaptureInfo>& info) const {
  std::error_code ignored;
  return (info && FindSharedRings(*info)) || fs::exists(directory_ / rings::kFileName, ignored);
}

absl::Status CaptureReader::Index(const fs::path& segment, bool is_last, Description& description) {
  ASSIGN_OR_RETURN(SegmentReader file, SegmentReader::Open(segment));
  segments_.push_back(segment);
  uint64_t damaged = 0;
  for (;;) {
    // A write can be under way, or cut short by a kill. The rings then still hold its records.
    if (is_last && !description.ended && file.AtUnfinishedChunk() && HasRings(description.info))
      break;
    const auto chunk = file.Next(damaged);
    if (!chunk) break;
    if (chunk->header.version > kCaptureVersion) {
      return absl::UnimplementedError(
          absl::StrCat(segment.native(), " has format version ", chunk->header.version,
                       "; this aclprof reads up to version ", kCaptureVersion));
    }
    if (chunk->header.kind == ChunkKind::kState) {
      const auto payload = unpacker_.Unpack(file.Read(*chunk));
      if (!payload) damaged += sizeof(ChunkHeader) + chunk->header.stored_bytes;
      if (!payload || (!chunks_.empty() && chunks_.back().header == chunk->header)) continue;
      DecodeChunk(*payload, description);
    } else if (chunk->header.kind != ChunkKind::kData) {
      continue;
    }
    chunks_.push_back({*chunk, segments_.size() - 1});
  }
  damaged_bytes_ += damaged;
  if (damaged == 0) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(segment.filename().native(), " has ", damaged, " cut-off or corrupt bytes"));
}

// The data chunks to decode are those whose `progress_ns` is at least the first of these times and
// whose `begin_ns` is at most the second.
std::pair<int64_t, int64_t> CaptureReader::WantedTimes(const ReadOptions& options) const {
  const auto shifted = [](int64_t ns, int64_t by) {
    return static_cast<int64_t>(std::clamp<__int128>(__int128{ns} + by, INT64_MIN, INT64_MAX));
  };
  const auto first = std::find_if(chunks_.begin(), chunks_.end(), [&](const Chunk& chunk) {
    return chunk.header.kind == ChunkKind::kData && chunk.header.end_ns >= options.begin_ns;
  });
  const int64_t from = first == chunks_.end()
                           ? options.begin_ns
                           : std::min(options.begin_ns, first->header.progress_ns);
  return {shifted(from, -kLookBehindNs), shifted(options.end_ns, kLookAheadNs)};
}

absl::Status CaptureReader::Read(RecordSink& sink, const ReadOptions& options) {
  Pass pass(info_, late_ranges_);
  OldSamples old_samples;
  old_samples.Add(sink);
  const bool may_be_old =
      info_.backend == BackendKind::kSimulator && chunks_.front().header.version == 1;
  pass.Add(may_be_old ? old_samples : sink);
  const auto [from_ns, to_ns] = WantedTimes(options);
  std::vector<Chunk> wanted;
  for (const Chunk& chunk : chunks_) {
    if (chunk.header.kind != ChunkKind::kData ||
        (chunk.header.progress_ns >= from_ns && chunk.header.begin_ns <= to_ns)) {
      wanted.push_back(chunk);
    }
  }
  std::optional<uint64_t> expected;
  uint64_t corrupt_bytes = 0;

  absl::StatusOr<SegmentReader> file;
  for (const Chunk& chunk : wanted) {
    const ChunkHeader& header = chunk.header;
    const bool is_data = header.kind == ChunkKind::kData;
    if (&chunk == wanted.data() || chunk.segment != (&chunk - 1)->segment)
      file = SegmentReader::Open(segments_[chunk.segment]);
    const std::optional<Bytes> payload =
        file.ok() ? unpacker_.Unpack(file->Read(chunk)) : std::nullopt;
    const bool tasks = !is_data || !options.wants_tasks || options.wants_tasks(header.end_ns);
    const Parts parts = tasks                              ? Parts::kAll
                        : header.end_ns < options.begin_ns ? Parts::kBeforeWindow
                                                           : Parts::kAfterWindow;
    if (is_data) pass.SkipTasks(!tasks);
    if (payload && is_data) {
      if (expected && header.sequence != *expected) pass.NoteGap();
      expected = header.sequence + 1;
    }
    if (!payload || !DecodeChunk(*payload, pass, parts)) {
      corrupt_bytes += sizeof(header) + header.stored_bytes;
    }
    if (!is_data) continue;
    sink.OnProgress(header.progress_ns);
    const double share = static_cast<double>(&chunk - wanted.data()) / wanted.size();
    if (options.on_progress && !options.on_progress(share)) return absl::OkStatus();
  }

  for (const std::string& note : notes_) sink.OnNote(note);
  if (corrupt_bytes != 0)
    sink.OnNote(absl::StrCat(corrupt_bytes, " bytes of chunks are corrupt or gone"));
  if (const uint64_t damaged = damaged_bytes_ + corrupt_bytes; damaged != 0) {
    sink.OnLoss(Loss::kDamagedBytes, damaged);
    pass.NoteGap();
  }
  if (!ended_) FinishAbrupt(pass);
  return absl::OkStatus();
}

void CaptureReader::FinishAbrupt(Pass& pass) const {
  const fs::path path = directory_ / rings::kFileName;
  const std::optional<FoundRings> shared = FindSharedRings(info_);
  if (shared ? shared->recording : IsBeingWritten(path)) {
    pass.OnNote("the capture is still being recorded; its last second may be missing");
  } else if (const auto file = MappedFile::Open(path); shared || file.ok()) {
    pass.OnNote("the capture ended abruptly; what its rings still held was recovered");
    pass.Recover(shared ? AsBytes(shared->file) : file->bytes());
  } else {
    pass.OnNote("the capture ended abruptly, and its last records are missing");
  }
}

}  // namespace

bool IsCapture(const fs::path& directory) { return !ListSegments(directory).empty(); }

absl::StatusOr<std::unique_ptr<RecordSource>> OpenCapture(const fs::path& directory) {
  auto reader = std::make_unique<CaptureReader>(directory);
  RETURN_IF_ERROR(reader->Open());
  return reader;
}

}  // namespace aclprof
