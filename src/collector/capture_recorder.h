#pragma once

#include <bitset>
#include <deque>
#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "capture/chunk_encoder.h"
#include "collector/collector.h"
#include "collector/consumer.h"
#include "collector/segment_writer.h"

namespace aclprof {

// The consumer that writes a capture. It holds each page until that page's records are on disk, so
// that at any moment every record is in the rings, in a segment, or counted as lost.
class CaptureRecorder : public Consumer {
 public:
  // `pool` must be the collector's for as long as this is its consumer.
  CaptureRecorder(CaptureInfo info, PoolRef pool, const Collector& collector);

  // Nothing else may be called unless this has succeeded.
  absl::Status Start(const std::filesystem::path& directory, uint64_t limit_bytes) {
    return writer_.Start(directory, limit_bytes, pool_);
  }

  void OnDevice(const DeviceInfo& device) override;
  void OnNote(std::string_view note) override;

  // These would pile up for as long as the disk is full or frozen, so they are held back
  // then.
  void OnAnchor(const ClockAnchor& anchor) override;
  void OnFinishedTask(const FinishedTask& task) override;
  void OnHostSample(const HostSample& sample) override;
  void OnLoss(Loss cause, uint64_t count) override { unwritten_losses_[cause] += count; }

  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  int64_t OnPass(int64_t now_ns) override;

  // Hands what has gathered to the writer. Like the calls above, it needs the collector's lock.
  void Cut();
  // From HoldBack on it writes no events, and keeps only the latest. CatchUp writes those, and goes
  // back to writing all.
  void HoldBack() { holding_back_ = true; }
  void CatchUp();

  absl::Status Sync() { return writer_.Sync(); }
  // After it has left the collector.
  absl::Status Close();

 private:
  void CountNotWritten();
  void KeepBack(EncodedChunks& chunks);

  const CaptureInfo info_;
  const PoolRef pool_;
  const Collector& collector_;
  ChunkEncoder encoder_;
  std::vector<std::string> notes_;
  absl::flat_hash_map<uint64_t, PageMark> held_;
  size_t gathered_bytes_ = 0;
  int64_t cut_ns_;
  bool closing_ = false;
  bool stalled_ = false;
  std::bitset<kClockCount> anchored_;
  LossCounts unwritten_losses_;  // The header of the rings has them meanwhile.
  bool holding_back_ = false;
  std::deque<std::pair<int64_t, EncodedChunks>> backlog_;  // With the time of each cut.
  size_t backlog_bytes_ = 0;
  SegmentWriter writer_;
};

}  // namespace aclprof
