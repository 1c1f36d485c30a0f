#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/thread.h"
#include "capture/chunk_encoder.h"
#include "collector/page_pool.h"

namespace aclprof {

// Appends chunks to a capture's segment files, on a thread of its own, so that a slow or frozen
// disk holds up nothing but the reuse of pages. What cannot be written is counted.
class SegmentWriter {
 public:
  struct Job {
    std::string preamble;  // If not empty, starts a new segment with this.
    EncodedChunks chunks;
    std::vector<PageMark> pages;  // Held by the caller; released once the chunks are written.
  };

  enum class Health : uint8_t {
    kKeepingUp,
    kRefused,  // State waits in memory, because the disk would not take it.
    kBehind,   // Many jobs wait.
  };

  SegmentWriter();
  SegmentWriter(const SegmentWriter&) = delete;
  ~SegmentWriter();

  // With a limit other than 0, the oldest segments are removed to keep within it.
  absl::Status Start(std::filesystem::path directory, uint64_t limit_bytes, PoolRef pool);

  void Submit(Job job);
  Health health() const;
  // True once, when the next job should bring a preamble.
  bool TakeWantsNewSegment();

  // Both wait for the jobs so far, and give the first error. If the disk stops answering they give
  // up; the thread then finishes when it can, and the rings still have what it has not written.
  absl::Status Sync();
  // Also ends the capture, and retires the pool.
  absl::Status Close();

 private:
  class Files;
  struct Queue;

  absl::Status Await(bool closing);

  std::shared_ptr<Queue> queue_;
  Thread thread_;
};

}  // namespace aclprof
