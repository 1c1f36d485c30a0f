#include "collector/segment_files.h"

#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "collector/loss_totals.h"

namespace aclprof {
namespace {

constexpr uint64_t kSegmentsInLimit = 8;
constexpr size_t kMaxRefusedState = 4 << 20;

}  // namespace

void CountNotWritten(PagePool& pool, uint64_t stamps, uint64_t records) {
  for (const auto& [cause, count] :
       {std::pair(Loss::kStampsNotWritten, stamps), std::pair(Loss::kRecordsNotWritten, records)}) {
    pool.CountLoss(cause, count);
    g_loss_totals.Add(cause, count);
  }
}

absl::Status SegmentFiles::Write(WriteJob& job) noexcept {
  TakeState(job);
  absl::Status status = Guarded([&] {
    RETURN_IF_ERROR(WriteState(false));
    return lacks_state_ ? absl::OkStatus() : Append(job.chunks.data);
  });
  refused_ = !status.ok();
  if (refused_ || lacks_state_) {
    CountNotWritten(*pool_.get(), job.chunks.stamps, job.chunks.records);
  } else {
    segments_.back().stamps += job.chunks.stamps;
    segments_.back().records += job.chunks.records;
  }
  for (const PageMark& mark : job.pages) {
    pool_->MarkWritten(mark.page, mark.bytes);
    pool_->Release(mark.page);
  }
  return status;
}

void SegmentFiles::TakeState(WriteJob& job) noexcept {
  if (!job.preamble.empty()) {
    file_.reset();
    unwritten_state_ = std::move(job.preamble);  // It restates all that came before.
    lacks_state_ = false;
  }
  if (lacks_state_ || job.chunks.state.empty()) return;
  if (unwritten_state_.empty()) {
    unwritten_state_ = std::move(job.chunks.state);
    return;
  }
  lacks_state_ = (refused_ && unwritten_state_.size() > kMaxRefusedState) ||
                 !Guarded([&] { unwritten_state_ += job.chunks.state; }).ok();
}

bool SegmentFiles::wants_preamble() const {
  if (lacks_state_) return !refused_;
  return limit_ != 0 && file_ && segments_.back().bytes >= limit_ / kSegmentsInLimit;
}

absl::Status SegmentFiles::WriteState(bool last) {
  RETURN_IF_ERROR(Append(unwritten_state_, last));
  if (!std::exchange(unwritten_state_, {}).empty() && pool_->shared() != nullptr) {
    pool_->shared()->header()->on_disk = 1;
  }
  LossCounts totals;
  LossCounts news;
  for (size_t i = 0; i < kLossCount; ++i) {
    totals.counts[i] = pool_->loss(static_cast<Loss>(i));
    news.counts[i] = totals.counts[i] - written_losses_.counts[i];
  }
  if (!last && totals.counts == written_losses_.counts) return absl::OkStatus();
  // A reader would take two equal chunks in a row for copies of one.
  ChunkEncoder encoder(/*first_state_sequence=*/++loss_chunks_);
  encoder.AddLosses(news);
  if (last) encoder.AddEnd();
  RETURN_IF_ERROR(Append(encoder.CutState(), last));
  written_losses_ = totals;
  return absl::OkStatus();
}

absl::Status SegmentFiles::OpenSegment() {
  if (next_number_ == 0) RETURN_IF_ERROR(MakeCaptureDirectory(directory_));
  Segment segment{directory_ / SegmentName(next_number_)};
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(segment.path));
  segments_.push_back(std::move(segment));
  file_.emplace(std::move(file));
  ++next_number_;
  return absl::OkStatus();
}

absl::Status SegmentFiles::Append(std::string_view chunks, bool from_reserve) {
  if (!file_) RETURN_IF_ERROR(OpenSegment());
  if (chunks.empty()) return absl::OkStatus();
  Segment& segment = segments_.back();
  if (file_->is_deleted()) return Vanished(segment);
  if (!from_reserve) RETURN_IF_ERROR(MakeRoom(chunks.size()));
  absl::Status status = Guarded([&] { return file_->Write(AsBytes(chunks)); });
  if (status.ok()) {
    segment.bytes += chunks.size();
    total_bytes_ += chunks.size();
  } else {
    file_->Truncate(segment.bytes).IgnoreError();  // No half chunk is left behind.
  }
  return status;
}

// Only a capture with a limit may lose its beginning.
absl::Status SegmentFiles::MakeRoom(uint64_t bytes) {
  for (;;) {
    absl::Status room = reserve_.Check(directory_, bytes);
    if (limit_ == 0 || segments_.size() == 1 || (room.ok() && total_bytes_ + bytes <= limit_)) {
      return room;
    }
    if (unlink(segments_.front().path.c_str()) != 0 && errno != ENOENT) {
      return FileError("remove", segments_.front().path);
    }
    total_bytes_ -= segments_.front().bytes;
    segments_.pop_front();
  }
}

absl::Status SegmentFiles::Vanished(Segment& segment) {
  CountNotWritten(*pool_.get(), std::exchange(segment.stamps, 0),
                  std::exchange(segment.records, 0));
  return absl::NotFoundError(absl::StrCat(segment.path.native(), " was deleted"));
}

absl::Status SegmentFiles::Finish() noexcept {
  pool_->Retire();
  absl::Status status;
  for (Segment& segment : segments_) {
    // A process that has changed its user or its root may no longer see its own files.
    const bool is_open = file_ && &segment == &segments_.back();
    if (is_open ? file_->is_deleted()
                : access(segment.path.c_str(), F_OK) != 0 && errno == ENOENT) {
      status.Update(Guarded([&] { return Vanished(segment); }));
    }
  }
  const absl::Status ended = Guarded([&] { return WriteState(true); });
  if (const SharedRings* shared = pool_->shared()) {
    // Without an end, their header is the only record of the losses.
    ended.ok() || absl::IsNotFound(ended) ? shared->Remove() : shared->Leave();
  }
  status.Update(ended);
  return status;
}

void SegmentFiles::Discard() noexcept {
  pool_->Retire();
  if (pool_->shared() != nullptr) pool_->shared()->Remove();
  file_.reset();
  for (const Segment& segment : segments_) unlink(segment.path.c_str());
  rmdir(directory_.c_str());
}

}  // namespace aclprof
