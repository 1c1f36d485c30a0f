#include "collector/capture_recorder.h"

#include <algorithm>

#include "collector/loss_totals.h"

namespace aclprof {
namespace {

// Large enough to compress well, small enough to stay in the cache and to lose if it is corrupted.
constexpr size_t kChunkPages = 32;
constexpr int64_t kChunkNs = kSecond;
// What is held back reaches as far as a launch can be ahead of its task.
constexpr int64_t kBacklogNs = 5 * kSecond;
constexpr size_t kBacklogBytes = 8 << 20;

}  // namespace

CaptureRecorder::CaptureRecorder(CaptureInfo info, PoolRef pool, const Collector& collector)
    : info_(std::move(info)),
      pool_(std::move(pool)),
      collector_(collector),
      cut_ns_(info_.start_ns) {
  Add(encoder_);
  encoder_.OnCapture(info_);
}

// State is written ahead of the records that have gathered, and a new description must not be.
void CaptureRecorder::OnDevice(const DeviceInfo& device) {
  if (gathered_bytes_ != 0) Cut();
  Consumer::OnDevice(device);
}

void CaptureRecorder::OnNote(std::string_view note) {
  notes_.emplace_back(note);
  Consumer::OnNote(note);
}

void CaptureRecorder::OnAnchor(const ClockAnchor& anchor) {
  if (stalled_ && anchored_[anchor.clock]) return;
  anchored_[anchor.clock] = true;
  Consumer::OnAnchor(anchor);
}

void CaptureRecorder::OnFinishedTask(const FinishedTask& task) {
  if (stalled_) return CountNotWritten();
  Consumer::OnFinishedTask(task);
  gathered_bytes_ += sizeof(task) + task.tensors.size_bytes();
  if (gathered_bytes_ >= kChunkPages * rings::kPageBytes) Cut();
}

void CaptureRecorder::OnHostSample(const HostSample& sample) {
  stalled_ ? CountNotWritten() : Consumer::OnHostSample(sample);
}

void CaptureRecorder::CountNotWritten() {
  OnLoss(Loss::kRecordsNotWritten, 1);
  pool_->CountLoss(Loss::kRecordsNotWritten, 1);
  g_loss_totals.Add(Loss::kRecordsNotWritten, 1);
}

void CaptureRecorder::OnPageRead(const PageMark& mark, size_t new_bytes) {
  if (held_.insert_or_assign(mark.page, mark).second) pool_->Hold(mark.page);
  gathered_bytes_ += new_bytes;
  // Pages are limited as well as bytes, since short-lived threads leave many almost empty.
  const size_t most_pages = pool_->page_count() / 8;
  if (held_.size() > most_pages ||
      gathered_bytes_ >= std::min(kChunkPages, most_pages) * rings::kPageBytes) {
    Cut();
  }
}

int64_t CaptureRecorder::OnPass(int64_t now_ns) {
  const SegmentWriter::Health health = writer_.health();
  stalled_ = health != SegmentWriter::Health::kKeepingUp;
  if (!stalled_) encoder_.AddLosses(std::exchange(unwritten_losses_, {}));
  if (now_ns - cut_ns_ >= kChunkNs && health != SegmentWriter::Health::kBehind) {
    Cut();
  } else if (encoder_.has_state()) {
    // Names are not in the rings, so they must not wait for the records that will need them.
    writer_.Submit({.chunks = {.state = encoder_.CutState()}});
  }
  return kIdleDelayNs;
}

void CaptureRecorder::Cut() {
  SegmentWriter::Job job;
  if (!closing_ && writer_.TakeWantsNewSegment()) {
    ChunkEncoder preamble;
    preamble.OnCapture(info_);
    for (const std::string& note : notes_) preamble.OnNote(note);
    collector_.ReplayContext(preamble);
    collector_.ReplayAnchors(preamble);
    job.preamble = preamble.CutState();
  }
  for (const auto& [page, mark] : held_) {
    encoder_.AddPageMark(mark);
    job.pages.push_back(mark);
  }
  // Compression is a third of the collector's work, and a larger file is better than a drop.
  const bool near_dropping = !pool_->lossless() && pool_->FullerThan(0.125);
  job.chunks = encoder_.Cut(near_dropping ? Effort::kHurried : Effort::kNormal);
  if (holding_back_) KeepBack(job.chunks);
  writer_.Submit(std::move(job));
  held_.clear();
  gathered_bytes_ = 0;
  cut_ns_ = HostNs();
}

// Leaves the state in `chunks`, since later events need all of it.
void CaptureRecorder::KeepBack(EncodedChunks& chunks) {
  const int64_t now = HostNs();
  EncodedChunks state{.state = std::exchange(chunks.state, {})};
  backlog_bytes_ += chunks.data.size();
  backlog_.emplace_back(now, std::exchange(chunks, std::move(state)));
  while (backlog_bytes_ > kBacklogBytes ||
         (!backlog_.empty() && now - backlog_.front().first > kBacklogNs)) {
    backlog_bytes_ -= backlog_.front().second.data.size();
    backlog_.pop_front();
  }
}

void CaptureRecorder::CatchUp() {
  holding_back_ = false;
  for (auto& [cut_ns, chunks] : backlog_) writer_.Submit({.chunks = std::move(chunks)});
  backlog_.clear();
  backlog_bytes_ = 0;
}

absl::Status CaptureRecorder::Close() {
  CatchUp();
  closing_ = true;
  encoder_.AddLosses(unwritten_losses_);
  Cut();
  return writer_.Close();
}

}  // namespace aclprof
