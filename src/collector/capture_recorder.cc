#include "collector/capture_recorder.h"

#include <algorithm>

#include "base/guarded.h"
#include "base/text.h"
#include "base/warn.h"
#include "collector/memory_budget.h"

namespace aclprof {
namespace {

// Large enough to compress well, small enough to stay in the cache and to lose if it is corrupted.
constexpr size_t kChunkPages = 64;
// At most this much is lost if the process dies together with its container or its machine.
constexpr int64_t kChunkNs = 250 * kMillisecond;
// What is held back reaches as far as a launch can be ahead of its task.
constexpr int64_t kBacklogNs = 5 * kSecond;
constexpr size_t kBacklogBytes = 8 << 20;

}  // namespace

CaptureRecorder::CaptureRecorder(CaptureInfo info, PoolRef pool, const Fanout& context)
    : info_(std::move(info)),
      pool_(std::move(pool)),
      context_(context),
      place_in_held_(pool_->page_count()),
      cut_ns_(info_.start_ns) {
  held_.reserve(pool_->page_count());
  CaptureRecorder::Resume();
}

void CaptureRecorder::Resume() {
  Add(encoder_.emplace());
  encoder_->OnCapture(info_);
  for (const std::string& note : notes_) encoder_->OnNote(note);
  anchored_.reset();
}

void CaptureRecorder::Suspend() noexcept {
  if (!encoder_) return;
  OnMissed(encoder_->gathered().stamps + job_.chunks.stamps,
           encoder_->gathered().records + job_.chunks.records);
  Remove(*encoder_);
  encoder_.reset();
  job_ = {};
  for (const PageMark& mark : held_) {
    place_in_held_[mark.page] = 0;
    pool_->MarkWritten(mark.page, mark.bytes);
    pool_->Release(mark.page);
  }
  held_.clear();
  gathered_bytes_ = 0;
}

void CaptureRecorder::OnMissed(uint64_t stamps, uint64_t records) noexcept {
  CountNotWritten(*pool_.get(), stamps, records);
}

// State is written ahead of the records that have gathered, and a new description must not be.
void CaptureRecorder::OnDevice(const DeviceInfo& device) {
  if (gathered_bytes_ != 0) Cut();
  Consumer::OnDevice(device);
}

void CaptureRecorder::OnNote(std::string_view note) {
  if (std::ranges::find(notes_, note) != notes_.end()) return;
  notes_.emplace_back(note);
  Consumer::OnNote(note);
}

void CaptureRecorder::OnAnchor(const ClockAnchor& anchor) {
  if (stalled_ && anchored_[anchor.clock] && anchor.clock != kUnixClock) return;
  anchored_[anchor.clock] = true;
  Consumer::OnAnchor(anchor);
}

void CaptureRecorder::OnFinishedTask(const FinishedTask& task) {
  if (stalled_) return OnMissed(0, 1);
  if (gathered_bytes_ >= kChunkPages * rings::kPageBytes) Cut();
  Consumer::OnFinishedTask(task);
  gathered_bytes_ += sizeof(task) + task.tensors.size_bytes();
}

void CaptureRecorder::OnHostSample(const HostSample& sample) {
  stalled_ ? OnMissed(0, 1) : Consumer::OnHostSample(sample);
}

void CaptureRecorder::OnThreadSpan(const ThreadSpan& span) {
  if (!stalled_) Consumer::OnThreadSpan(span);
}

void CaptureRecorder::OnPageRead(const PageMark& mark, size_t new_bytes) {
  if (!encoder_) return pool_->MarkWritten(mark.page, mark.bytes);  // They have been counted.
  if (uint32_t& place = place_in_held_[mark.page]; place != 0) {
    held_[place - 1] = mark;
  } else {
    held_.push_back(mark);
    place = held_.size();
    pool_->Hold(mark.page);
  }
  gathered_bytes_ += new_bytes;
  // Pages are limited as well as bytes, since short-lived threads leave many almost empty.
  const size_t most_pages = pool_->allowed() / 8;
  if (held_.size() > most_pages ||
      gathered_bytes_ >= std::min(kChunkPages, most_pages) * rings::kPageBytes) {
    Cut();
  }
}

int64_t CaptureRecorder::OnPass(int64_t now_ns) {
  const SegmentWriter::Health health = writer_.health();
  stalled_ = health.refused || health.behind;
  if (health.refused && !std::exchange(warned_, true)) {
    Warn({"the capture loses records, and counts them: ", Std(health.error.message())});
  }
  if (health.behind) {
    // State too waits for the disk then, and a program that loads models never stops making it.
    if (encoder_->gathered().state.size() > kBacklogBytes) throw OverMemoryLimit();
  } else if (now_ns - cut_ns_ >= kChunkNs) {
    // An idle program should not wake the writer, unless that has to try the disk again.
    if (stalled_ || !held_.empty() || !encoder_->is_empty()) Cut();
  } else if (encoder_->has_state()) {
    // Names are not in the rings, so they must not wait for the records that will need them.
    writer_.Submit({.chunks = {.state = encoder_->CutState()}});
  }
  return kIdleDelayNs;
}

void CaptureRecorder::Open() {
  Cut();
  if (pool_->shared() == nullptr) return;
  encoder_->OnCapture(info_);
  context_.ReplayAnchors(*encoder_);
  pool_->shared()->SetOpening(encoder_->CutState());
}

std::string CaptureRecorder::Preamble() const {
  ChunkEncoder preamble;
  preamble.OnCapture(info_);
  for (const std::string& note : notes_) preamble.OnNote(note);
  context_.ReplayContext(preamble);
  context_.ReplayAnchors(preamble);
  return preamble.CutState();
}

// Whichever step throws, Suspend finds each record in the encoder or in `job_`.
void CaptureRecorder::Cut() {
  if (!closing_ && writer_.wants_preamble()) job_.preamble = Preamble();
  for (const PageMark& mark : held_) encoder_->AddPageMark(mark);
  job_.pages = held_;
  // Compression is a third of the collector's work, and a larger file is better than a drop.
  const bool near_dropping = !pool_->lossless() && pool_->FullerThan(0.125);
  job_.chunks = encoder_->Cut(near_dropping ? Effort::kHurried : Effort::kNormal);
  if (holding_back_) KeepBack(job_.chunks);
  writer_.Submit(std::move(job_));
  job_ = {};
  for (const PageMark& mark : held_) place_in_held_[mark.page] = 0;
  held_.clear();
  gathered_bytes_ = 0;
  cut_ns_ = HostNs();
}

// Leaves the state in `chunks`, since later events need all of it.
void CaptureRecorder::KeepBack(EncodedChunks& chunks) {
  const int64_t now = HostNs();
  EncodedChunks& kept = backlog_.emplace_back(now, WriteJob()).second.chunks;
  std::swap(kept, chunks);
  std::swap(kept.state, chunks.state);
  backlog_bytes_.Add(kept.data.size());
  while (backlog_bytes_.bytes() > kBacklogBytes ||
         (!backlog_.empty() && now - backlog_.front().first > kBacklogNs)) {
    backlog_bytes_.Set(backlog_bytes_.bytes() - backlog_.front().second.chunks.data.size());
    backlog_.pop_front();
  }
}

void CaptureRecorder::CatchUp() {
  holding_back_ = false;
  for (auto& kept : backlog_) {
    WriteJob& job = kept.second;
    const auto submit = [&] { writer_.Submit(std::move(job)); };
    if (!Guarded(submit).ok()) OnMissed(job.chunks.stamps, job.chunks.records);
  }
  backlog_.clear();
  backlog_bytes_.Set(0);
}

absl::Status CaptureRecorder::Close(absl::FunctionRef<void(RecordSink&)> add_last) {
  CatchUp();
  closing_ = true;
  absl::Status status = Guarded([&] {
    if (!encoder_) Resume();
    add_last(*this);
    Cut();
  });
  if (!status.ok()) Suspend();
  status.Update(writer_.Close(/*discard=*/false));
  return status;
}

}  // namespace aclprof
