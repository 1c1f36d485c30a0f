#pragma once

#include <filesystem>
#include <memory>

#include "base/clock.h"
#include "base/thread.h"
#include "collector/segment_files.h"

namespace aclprof {

// Works on a capture's files on a thread of its own, so that a slow or frozen disk holds up nothing
// but the reuse of pages.
class SegmentWriter {
 public:
  // How long to wait for a disk that does not answer.
  static constexpr int64_t kFrozenNs = 5 * kSecond;

  struct Health {
    bool refused = false;  // The disk did not take the last job.
    bool behind = false;   // Many jobs wait.
    absl::Status error;    // The first.
  };

  SegmentWriter() = default;
  SegmentWriter(const SegmentWriter&) = delete;
  ~SegmentWriter();

  // Nothing else may be called unless this has succeeded.
  absl::Status Start(std::filesystem::path directory, uint64_t limit_bytes, PoolRef pool);

  // After an exception, `job` is as it was.
  void Submit(WriteJob&& job);
  Health health() const;
  // Whether the next job should bring a preamble.
  bool wants_preamble() const;

  // These wait for the jobs so far, and give the first error. If the disk stops answering they give
  // up; the thread then finishes when it can, and the rings still have what it has not written.
  absl::Status Sync(int64_t timeout_ns);
  // As SegmentFiles::Finish and Discard.
  absl::Status Close(bool discard);

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
  Thread thread_;
};

}  // namespace aclprof
