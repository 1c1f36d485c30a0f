#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/file.h"
#include "capture/chunk_encoder.h"
#include "collector/capture_directory.h"
#include "collector/page_pool.h"

namespace aclprof {

struct WriteJob {
  std::string preamble;  // If not empty, starts a new segment with this.
  EncodedChunks chunks;
  std::vector<PageMark> pages;  // Held by the caller; released once the chunks are written.
};

// Counts records that will not reach the capture: in its rings, and for the process.
void CountNotWritten(PagePool& pool, uint64_t stamps, uint64_t records);

// A capture's directory and its segment files. What cannot be written is counted. The losses that
// it writes are those in the header of the rings, so no failure can take a count with it.
class SegmentFiles {
 public:
  // With a limit other than 0, the oldest segments are removed to keep within it.
  SegmentFiles(std::filesystem::path directory, uint64_t limit_bytes, PoolRef pool)
      : directory_(std::move(directory)), limit_(limit_bytes), pool_(std::move(pool)) {}

  absl::Status Write(WriteJob& job) noexcept;
  // Either ends the capture, and retires the pool. Discard also removes the directory.
  absl::Status Finish() noexcept;
  void Discard() noexcept;

  bool is_refused() const { return refused_; }
  bool wants_preamble() const;

 private:
  struct Segment {
    std::filesystem::path path;
    uint64_t bytes = 0;
    uint64_t stamps = 0;
    uint64_t records = 0;
  };

  void TakeState(WriteJob& job) noexcept;
  absl::Status WriteState(bool last);
  absl::Status OpenSegment();
  absl::Status Append(std::string_view chunks, bool from_reserve = false);
  absl::Status MakeRoom(uint64_t bytes);
  absl::Status Vanished(Segment& segment);

  const std::filesystem::path directory_;
  const uint64_t limit_;
  const PoolRef pool_;
  DiskReserve reserve_;
  std::optional<OutputFile> file_;
  std::deque<Segment> segments_;
  uint64_t next_number_ = 0;
  uint64_t total_bytes_ = 0;
  // Data means nothing without the state before it, so state is kept until it can be written. If it
  // must be given up, so is all data until the next preamble.
  std::string unwritten_state_;
  bool lacks_state_ = false;
  bool refused_ = false;
  LossCounts written_losses_;
  uint64_t loss_chunks_ = 0;
};

}  // namespace aclprof
