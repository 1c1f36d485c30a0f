#pragma once

#include <bitset>
#include <deque>
#include <filesystem>
#include <optional>

#include "base/memory.h"
#include "collector/fanout.h"
#include "collector/segment_writer.h"

namespace aclprof {

// The consumer that writes a capture. It holds each page until that page's records are on disk, so
// that at any moment every record is in the rings, in a segment, or counted as lost.
class CaptureRecorder : public Consumer {
 public:
  // `pool` must be the collector's for as long as this is its consumer.
  CaptureRecorder(CaptureInfo info, PoolRef pool, const Fanout& context);

  // Nothing else may be called unless this has succeeded.
  absl::Status Start(const std::filesystem::path& directory, uint64_t limit_bytes) {
    return writer_.Start(directory, limit_bytes, pool_);
  }

  const char* name() const override { return "the capture"; }
  void OnDevice(const DeviceInfo& device) override;
  void OnNote(std::string_view note) override;
  // Directly, since most records are these.
  void OnReport(ReportKind kind, bool persistent, Bytes record) override {
    encoder_->OnReport(kind, persistent, record);
  }
  void OnLoss(Loss, uint64_t) override {}  // The writer takes them from the pool.

  // These would pile up for as long as the disk is full or frozen, so they are held back then.
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnHostSample(const HostSample& sample) override;
  void OnThreadSpan(const ThreadSpan& span) override;

  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  int64_t OnPass(int64_t now_ns) override;

  void Suspend() noexcept override;
  void OnMissed(uint64_t stamps, uint64_t records) noexcept override;
  void Resume() override;

  // Hands the capture's description to the writer, once it has joined the collector. Like the calls
  // above, it needs the collector's lock.
  void Open();
  // From HoldBack on it writes no events, and keeps only the latest. CatchUp writes those, and goes
  // back to writing all.
  void HoldBack() { holding_back_ = true; }
  void CatchUp();

  absl::Status Sync(int64_t timeout_ns) { return writer_.Sync(timeout_ns); }
  // Either comes after it has left the collector. `add_last` can give it last notes.
  absl::Status Close(absl::FunctionRef<void(RecordSink&)> add_last);
  void Discard() { writer_.Close(/*discard=*/true).IgnoreError(); }

 private:
  void Cut();
  std::string Preamble() const;
  void KeepBack(EncodedChunks& chunks);

  const CaptureInfo info_;
  const PoolRef pool_;
  const Fanout& context_;
  std::optional<ChunkEncoder> encoder_;  // Empty while it is suspended.
  WriteJob job_;                         // Empty, except while it is being made.
  std::vector<std::string> notes_;
  std::vector<PageMark> held_;           // With room for every page.
  std::vector<uint32_t> place_in_held_;  // By page, from 1; 0 if it is not held.
  size_t gathered_bytes_ = 0;
  int64_t cut_ns_;
  bool closing_ = false;
  bool stalled_ = false;
  bool warned_ = false;
  std::bitset<kClockCount> anchored_;
  bool holding_back_ = false;
  std::deque<std::pair<int64_t, WriteJob>> backlog_;  // With the time of each cut.
  MemoryCharge backlog_bytes_{MemoryUse::kWriting};
  SegmentWriter writer_;
};

}  // namespace aclprof
