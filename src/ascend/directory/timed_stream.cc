#include "ascend/directory/timed_stream.h"

#include "absl/strings/str_cat.h"

namespace aclprof::vendor {
namespace {

constexpr size_t kWindowBytes = 256 << 10;

}  // namespace

TimedStream::TimedStream(SliceReader slices, ChannelFramer framer, TicksOf ticks_of)
    : slices_(std::move(slices)), framer_(std::move(framer)), ticks_of_(ticks_of) {
  Fill(ahead_);
  Advance(0);
}

Bytes TimedStream::Run(uint64_t ticks, size_t max_records) const {
  const std::vector<Record>& records = current_.records;
  const size_t size = framer_.record_bytes();
  size_t end = next_ + 1;
  while (end < records.size() && end - next_ < max_records && DueAt(end) <= ticks &&
         records[end].data == records[end - 1].data + size) {
    ++end;
  }
  return {records[next_].data, (end - next_) * size};
}

void TimedStream::Shift() {
  std::swap(current_, ahead_);
  next_ = 0;
  Fill(ahead_);
  ahead_ticks_ = ahead_.records.empty() ? kNever : ahead_.records.front().due_ticks;
}

void TimedStream::Fill(Window& window) {
  window.records.clear();
  window.files.clear();
  window.seams.clear();
  const size_t size = framer_.record_bytes();
  while (window.records.size() * size < kWindowBytes / 2 && (!unread_.empty() || OpenNextSlice())) {
    const Bytes piece = unread_.first(std::min(unread_.size(), kWindowBytes / size * size));
    unread_ = unread_.subspan(piece.size());
    bytes_read_ += piece.size();
    window.files.push_back(file_);
    framer_.Feed(piece, [&](Bytes run) {
      if (std::less()(run.data(), piece.data()) ||
          !std::less()(run.data(), piece.data() + piece.size())) {
        run = window.seams.emplace_back(run.begin(), run.end());
      }
      for (size_t at = 0; at < run.size(); at += size) {
        window.records.push_back({&run[at], ticks_of_(&run[at])});
      }
    });
  }
  uint64_t earliest = kNever - 1;
  for (size_t i = window.records.size(); i-- > 0;) {
    earliest = window.records[i].due_ticks = std::min(earliest, window.records[i].due_ticks);
  }
}

bool TimedStream::OpenNextSlice() {
  if (slices_.done()) framer_.DropTail();
  NoteSkipped();
  std::optional<MappedFile> file = slices_.Next();
  if (!file || slices_.after_hole()) framer_.DropTail();
  if (!file) {
    NoteSkipped();
    return false;
  }
  file_ = std::make_shared<MappedFile>(*std::move(file));
  unread_ = file_->bytes();
  return true;
}

void TimedStream::NoteSkipped() {
  if (const uint64_t skipped = framer_.TakeSkippedBytes(); skipped != 0) {
    slices_.Note(absl::StrCat("skipped ", skipped, " bytes that are no whole record"), skipped);
  }
}

}  // namespace aclprof::vendor
