#include <unistd.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "analysis/analysis.h"
#include "analysis/communication.h"
#include "ascend/channel_framer.h"
#include "ascend/chips.h"
#include "ascend/join/join.h"
#include "base/file.h"
#include "capture/capture_reader.h"
#include "capture/chunk_decoder.h"
#include "capture/recovery.h"
#include "capture/rings.h"
#include "targets.h"

namespace aclprof::fuzz {
namespace {

// Reads what the events point to, so that a sanitizer sees any view that dangles.
class SaneEvents : public EventSink {
 public:
  void OnNote(std::string_view note) override { Touch(note); }
  void OnModelName(uint32_t, std::string_view name) override { Touch(name); }
  void OnTask(const Task& task) override {
    Require(task.start_ns <= task.end_ns, "a task ends after it starts");
    if (task.op == nullptr) return;
    Touch(task.op->name);
    Touch(task.op->type);
  }
  void OnUserRange(const UserRange& range) override {
    Require(range.start_ns <= range.end_ns, "a range ends after it starts");
    Touch(range.label.message);
  }
  void OnCollective(const Collective& collective) override {
    Require(BreakDown(collective).blocked_ns >= 0, "no time is negative");
  }

 private:
  void Touch(std::string_view text) { copy_ = text; }

  std::string copy_;
};

AnalysisOptions AnalysisOptionsOf(uint64_t options) {
  return {.ordered = (options & kOrdered) != 0, .overlap = (options & kOrdered) != 0};
}

// Each body gets memory of its own, so that reading past it is caught.
void ForEachPiece(Cursor in, absl::FunctionRef<void(Piece, Bytes)> visit) {
  while (!in.done()) {
    const auto piece = static_cast<Piece>(in.Number());
    const Bytes body = in.Blob();
    visit(piece, std::vector<uint8_t>(body.begin(), body.end()));
  }
}

void AppendPage(Bytes page, std::string& rings) {
  constexpr size_t kMaxPages = 8;
  const size_t size = rings.size() + rings::kPageBytes;
  if (size > kMaxPages * rings::kPageBytes) return;
  rings.append(AsText(page)).resize(size);
}

void DecodePieces(Cursor in, Analysis& analysis) {
  struct Marks : ChunkSink {
    void OnPageMark(const PageMark& mark) override { all.push_back(mark); }
    std::vector<PageMark> all;
  } sink;
  sink.Add(analysis);
  std::string rings;
  ForEachPiece(in, [&](Piece piece, Bytes body) {
    if (piece == Piece::kState || piece == Piece::kData) DecodeChunk(body, sink);
    if (piece == Piece::kProgress) sink.OnProgress(LoadPadded<int64_t>(body));
    if (piece == Piece::kRingsPage) AppendPage(body, rings);
  });
  RecoverRings(AsBytes(rings), sink.all, {}, sink);
}

// Returns the last progress.
int64_t WritePieces(Cursor in, const std::filesystem::path& directory) {
  constexpr size_t kMaxSegments = 4;
  static ChunkPacker packer;
  std::vector<std::string> segments(1);
  std::string rings;
  ChunkHeader header{};
  ForEachPiece(in, [&](Piece piece, Bytes body) {
    if (piece == Piece::kState || piece == Piece::kData) {
      header.kind = piece == Piece::kState ? ChunkKind::kState : ChunkKind::kData;
      header.sequence += piece == Piece::kData ? 1 : 0;
      packer.Pack(header, body, segments.back());
    } else if (piece == Piece::kProgress) {
      header.begin_ns = header.progress_ns;
      header.progress_ns = header.end_ns = LoadPadded<int64_t>(body);
    } else if (piece == Piece::kSegmentBytes) {
      segments.back() += AsText(body);
    } else if (piece == Piece::kNextSegment && segments.size() < kMaxSegments) {
      segments.emplace_back();
    } else if (piece == Piece::kRingsPage) {
      AppendPage(body, rings);
    }
  });
  absl::Status status = CreateDirectories(directory);
  for (size_t i = 0; i < segments.size(); ++i) {
    status.Update(WriteFile(directory / SegmentName(i), segments[i]));
  }
  if (!rings.empty()) status.Update(WriteFile(directory / rings::kFileName, rings));
  Require(status.ok(), "the temporary directory takes files");
  return header.progress_ns;
}

void ReadThroughFiles(Cursor in, bool windowed, Analysis& analysis) {
  const auto directory =
      std::filesystem::temp_directory_path() / absl::StrCat("aclprof-fuzz-", getpid());
  const int64_t last_ns = WritePieces(in, directory);
  if (const auto source = OpenCapture(directory); source.ok()) {
    const ReadOptions window{.begin_ns = last_ns, .end_ns = last_ns};
    Require((*source)->Read(analysis, windowed ? window : ReadOptions{}).ok(),
            "a capture that opens can be read");
  }
  std::filesystem::remove_all(directory);
}

// Does for the analysis what the thread that reads a device does.
class Channels : public ChunkSink {
 public:
  void OnDevice(const DeviceInfo& device) override {
    devices_[device.id] = device;
    framers_.clear();
    ChunkSink::OnDevice(device);
  }

  void Feed(uint32_t device, driver::Channel channel, Bytes bytes) {
    const auto known = devices_.find(device);
    if (known == devices_.end() || RecordBytes(channel, known->second) == 0) return;
    ChannelFramer& framer =
        framers_.try_emplace({device, channel}, channel, known->second).first->second;
    framer.Feed(bytes, [&](Bytes records) {
      Require(records.size() % framer.record_bytes() == 0, "the framer gives whole records");
      OnChannel(device, channel, records);
    });
  }

 private:
  std::map<uint32_t, DeviceInfo> devices_;
  std::map<std::pair<uint32_t, driver::Channel>, ChannelFramer> framers_;
};

}  // namespace

void FuzzCapture(Bytes input) {
  Cursor in(input);
  const uint64_t options = in.Number();
  SaneEvents events;
  Analysis analysis(events, MakeAscendJoin, AnalysisOptionsOf(options));
  if ((options & kThroughFiles) != 0) {
    ReadThroughFiles(in, (options & kWindowed) != 0, analysis);
  } else {
    DecodePieces(in, analysis);
  }
  analysis.Finish();
}

void FuzzWire(Bytes input) {
  Cursor in(input);
  SaneEvents events;
  Analysis analysis(events, MakeAscendJoin, AnalysisOptionsOf(in.Number()));
  Channels channels;
  channels.Add(analysis);
  ForEachPiece(in, [&](Piece piece, Bytes body) {
    if (piece == Piece::kState) {
      DecodeChunk(body, channels);
    } else if (piece == Piece::kReport && body.size() > sizeof(reporter::InfoHead)) {
      analysis.OnReport(reporter::Call(body[0] & 3), (body[0] & 4) != 0, body.subspan(1));
    } else if (piece == Piece::kRead && body.size() >= 2) {
      channels.Feed(body[0], driver::Channel(body[1]), body.subspan(2));
    } else if (piece == Piece::kProgress) {
      analysis.OnProgress(LoadPadded<int64_t>(body));
    } else if (piece == Piece::kFlush) {
      analysis.Flush();
    }
  });
  analysis.Finish();
}

}  // namespace aclprof::fuzz
