#include "report/span_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/file.h"
#include "capture/varint.h"

namespace aclprof::report {
namespace {

// A record opens with one of these, and for a span with its cost in the bits above.
enum SpanTag : uint8_t { kInSamePlace, kInNewPlace, kOfThread };
constexpr int kSpanTagBits = 2;
constexpr size_t kMostRecordBytes = 6 * kMaxVarintBytes;

}  // namespace

void SpanLog::StartCapture(uint32_t capture) {
  EndBlock();
  open_.capture = capture;
}

uint8_t* SpanLog::Begin() {
  if (open_.size > kBlockBytes - kMostRecordBytes) EndBlock();
  if (open_.size == 0) open_.bytes.resize(kBlockBytes);
  return reinterpret_cast<uint8_t*>(open_.bytes.data()) + open_.size;
}

// Differences wrap, so that any times come back as they were.
void SpanLog::End(uint8_t* at, int64_t start_ns, int64_t end_ns) {
  const auto start = static_cast<uint64_t>(start_ns);
  at = PutVarint(at, ZigZag(start - std::exchange(previous_ns_, end_ns)));
  at = PutVarint(at, end_ns - start);
  open_.size = at - reinterpret_cast<uint8_t*>(open_.bytes.data());
  open_.first_ns = std::min(open_.first_ns, start_ns);
  open_.last_ns = std::max(open_.last_ns, end_ns);
}

void SpanLog::Add(const Span& span) {
  uint8_t* at = Begin();
  if (span.cost >= places_.size()) places_.resize(span.cost + 1);
  Place& place = places_[span.cost];
  const bool same =
      place.block == blocks_.size() && place.device == span.device && place.lane == span.lane;
  at = PutVarint(at, uint64_t{span.cost} << kSpanTagBits | (same ? kInSamePlace : kInNewPlace));
  if (!same) {
    place = {blocks_.size(), span.device, span.lane};
    at = PutVarint(PutVarint(at, static_cast<uint32_t>(span.device + 1)), span.lane);
  }
  End(at, span.start_ns, span.end_ns);
}

void SpanLog::Add(const ThreadSpan& span) {
  uint8_t* at = PutVarint(Begin(), static_cast<uint64_t>(span.state) << kSpanTagBits | kOfThread);
  End(PutVarint(PutVarint(at, span.thread), span.stack), span.start_ns, span.end_ns);
}

void SpanLog::EndBlock() {
  if (open_.size == 0) return;
  Block& block = blocks_.emplace_back(std::exchange(open_, {open_.capture}));
  previous_ns_ = 0;
  if (bytes_in_memory_ >= kMostInMemory && Spill(block)) {
    open_.bytes.swap(block.bytes);
  } else {
    block.bytes = block.bytes.substr(0, block.size);
    bytes_in_memory_ += block.size;
  }
}

bool SpanLog::Spill(Block& block) {
  if (std::error_code ignored; !file_) {
    const std::filesystem::path folder = std::filesystem::temp_directory_path(ignored);
    file_ = UniqueFd(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  }
  block.offset = file_bytes_;
  if (pwrite(file_.get(), block.bytes.data(), block.size, static_cast<off_t>(block.offset)) !=
      static_cast<ssize_t>(block.size)) {
    return false;
  }
  file_bytes_ += block.size;
  return true;
}

absl::Status SpanLog::Replay(uint32_t capture, absl::FunctionRef<bool(int64_t, int64_t)> wanted,
                             absl::FunctionRef<void(const Span&)> give,
                             absl::FunctionRef<void(const ThreadSpan&)> give_of_thread) const {
  std::vector<Place> places(places_.size());
  std::string buffer(kBlockBytes, '\0');
  for (auto block = std::ranges::lower_bound(blocks_, capture, {}, &Block::capture);
       block != blocks_.end() && block->capture == capture; ++block) {
    if (!wanted(block->first_ns, block->last_ns)) continue;
    if (block->bytes.empty() &&
        pread(file_.get(), buffer.data(), block->size, static_cast<off_t>(block->offset)) !=
            static_cast<ssize_t>(block->size)) {
      return FileError("read", "a temporary file");
    }
    Cursor in(AsBytes(block->bytes.empty() ? buffer : block->bytes).first(block->size));
    uint64_t time = 0;
    const auto read_times = [&](auto& span) {
      span.start_ns = static_cast<int64_t>(time += UnZigZag(in.Number()));
      span.end_ns = static_cast<int64_t>(time += in.Number());
    };
    while (!in.done()) {
      const uint64_t lead = in.Number();
      const auto number = static_cast<uint32_t>(lead >> kSpanTagBits);
      const uint64_t tag = lead % (1 << kSpanTagBits);
      if (tag == kOfThread) {
        ThreadSpan span{static_cast<uint32_t>(in.Number()), static_cast<ThreadState>(number)};
        span.stack = in.Number();
        read_times(span);
        give_of_thread(span);
        continue;
      }
      Place& place = places[number];
      if (tag == kInNewPlace)
        place = {0, static_cast<uint32_t>(in.Number() - 1), static_cast<uint32_t>(in.Number())};
      Span span{number, place.device, place.lane};
      read_times(span);
      give(span);
    }
  }
  return absl::OkStatus();
}

}  // namespace aclprof::report
