#include "collector/segment_writer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/status_macros.h"
#include "collector/loss_totals.h"

namespace aclprof {
namespace {

constexpr auto kFrozenAfter = std::chrono::seconds(5);
constexpr uint64_t kSegmentsInLimit = 8;
constexpr size_t kJobsBehind = 32;

}  // namespace

// The writing thread's own.
class SegmentWriter::Files {
 public:
  Files(std::filesystem::path directory, uint64_t limit_bytes, PoolRef pool)
      : directory_(std::move(directory)), limit_(limit_bytes), pool_(std::move(pool)) {}

  absl::Status Write(Job& job) {
    if (!job.preamble.empty()) {
      file_.reset();
      unwritten_state_.insert(0, job.preamble);
    }
    unwritten_state_ += job.chunks.state;
    absl::Status status = WriteState();
    if (status.ok()) status = Append(job.chunks.data);
    if (status.ok()) {
      segments_.back().stamps += job.chunks.stamps;
      segments_.back().records += job.chunks.records;
    } else {
      CountLost(job.chunks.stamps, job.chunks.records);
    }
    for (const PageMark& mark : job.pages) {
      pool_->page(mark.page).header.written = mark.bytes;
      pool_->Release(mark.page);
    }
    return status;
  }

  absl::Status Finish() {
    pool_->Retire();  // First: on a full disk, this makes room for the counts of what was lost.
    absl::Status status;
    for (Segment& segment : segments_) {
      if (access(segment.path.c_str(), F_OK) != 0) status.Update(Vanished(segment));
    }
    losses_.AddEnd();
    const absl::Status ended = WriteState();
    // Otherwise the rings stay, because their header is the only record of the losses.
    if (ended.ok()) unlink((directory_ / rings::kFileName).c_str());
    status.Update(ended);
    return status;
  }

  bool has_unwritten_state() const { return !unwritten_state_.empty(); }
  bool segment_is_full() const {
    return limit_ != 0 && file_ && segments_.back().bytes >= limit_ / kSegmentsInLimit;
  }

 private:
  struct Segment {
    std::filesystem::path path;
    uint64_t bytes = 0;
    uint64_t stamps = 0;
    uint64_t records = 0;
  };

  // Data means nothing without the state before it, so state is kept until it can be written.
  absl::Status WriteState() {
    RETURN_IF_ERROR(Append(unwritten_state_));
    // Only now, so that a disk that stays full does not cost a chunk of memory for each failure.
    losses_.AddLosses(std::exchange(unwritten_losses_, {}));
    unwritten_state_ = losses_.CutState();
    RETURN_IF_ERROR(Append(unwritten_state_));
    unwritten_state_ = std::string();
    return absl::OkStatus();
  }

  absl::Status Append(std::string_view chunks) {
    if (!file_) {
      ASSIGN_OR_RETURN(file_, OutputFile::Create(directory_ / SegmentName(next_number_)));
      ++next_number_;
      segments_.push_back({file_->path()});
    }
    if (chunks.empty()) return absl::OkStatus();
    Segment& segment = segments_.back();
    if (struct stat info{}; fstat(file_->fd(), &info) == 0 && info.st_nlink == 0) {
      return Vanished(segment);
    }
    MakeRoom(chunks.size());
    absl::Status status = file_->Write(AsBytes(chunks));
    if (status.ok()) {
      segment.bytes += chunks.size();
      total_bytes_ += chunks.size();
    } else if (const auto end = static_cast<off_t>(segment.bytes);
               ftruncate(file_->fd(), end) == 0) {
      lseek(file_->fd(), end, SEEK_SET);  // No half chunk is left behind.
    }
    return status;
  }

  void MakeRoom(uint64_t bytes) {
    while (limit_ != 0 && total_bytes_ + bytes > limit_ && segments_.size() > 1) {
      unlink(segments_.front().path.c_str());
      total_bytes_ -= segments_.front().bytes;
      segments_.pop_front();
    }
  }

  absl::Status Vanished(Segment& segment) {
    CountLost(std::exchange(segment.stamps, 0), std::exchange(segment.records, 0));
    return absl::NotFoundError(absl::StrCat(segment.path.native(), " was deleted"));
  }

  void CountLost(uint64_t stamps, uint64_t records) {
    for (const auto& [cause, count] : {std::pair(Loss::kStampsNotWritten, stamps),
                                       std::pair(Loss::kRecordsNotWritten, records)}) {
      if (count == 0) continue;
      unwritten_losses_[cause] += count;
      pool_->CountLoss(cause, count);
      g_loss_totals.Add(cause, count);
    }
  }

  const std::filesystem::path directory_;
  const uint64_t limit_;
  const PoolRef pool_;
  std::optional<OutputFile> file_;
  std::deque<Segment> segments_;
  uint64_t next_number_ = 0;
  uint64_t total_bytes_ = 0;
  std::string unwritten_state_;
  LossCounts unwritten_losses_;
  ChunkEncoder losses_;
};

struct SegmentWriter::Queue {
  enum class Rotation : uint8_t { kNotDue, kDue, kAskedFor };

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Job> jobs;  // The front one stays while it is being written.
  uint64_t done = 0;
  bool closing = false;
  bool closed = false;
  bool refused = false;
  Rotation rotation = Rotation::kNotDue;
  absl::Status error;

  void Serve(Files& files) {
    std::unique_lock lock(mutex);
    while (!closed) {
      changed.wait(lock, [&] { return !jobs.empty() || closing; });
      Job* job = jobs.empty() ? nullptr : &jobs.front();
      lock.unlock();
      const absl::Status status = job != nullptr ? files.Write(*job) : files.Finish();
      lock.lock();
      error.Update(status);
      ++done;
      refused = files.has_unwritten_state();
      closed = job == nullptr;
      if (job != nullptr) {
        if (!job->preamble.empty()) rotation = Rotation::kNotDue;
        if (rotation == Rotation::kNotDue && files.segment_is_full()) rotation = Rotation::kDue;
        jobs.pop_front();
      }
      changed.notify_all();
    }
  }
};

SegmentWriter::SegmentWriter() : queue_(std::make_shared<Queue>()) {}

absl::Status SegmentWriter::Start(std::filesystem::path directory, uint64_t limit_bytes,
                                  PoolRef pool) {
  return thread_.Start("aclprof-write", [queue = queue_, directory = std::move(directory),
                                         limit_bytes, pool = std::move(pool)] {
    Files files(directory, limit_bytes, pool);
    queue->Serve(files);
  });
}

SegmentWriter::~SegmentWriter() {
  const std::lock_guard lock(queue_->mutex);
  queue_->closing = true;
  queue_->changed.notify_all();
}

void SegmentWriter::Submit(Job job) {
  const std::lock_guard lock(queue_->mutex);
  queue_->jobs.push_back(std::move(job));
  queue_->changed.notify_all();
}

SegmentWriter::Health SegmentWriter::health() const {
  const std::lock_guard lock(queue_->mutex);
  if (queue_->jobs.size() >= kJobsBehind) return Health::kBehind;
  return queue_->refused ? Health::kRefused : Health::kKeepingUp;
}

bool SegmentWriter::TakeWantsNewSegment() {
  const std::lock_guard lock(queue_->mutex);
  if (queue_->rotation != Queue::Rotation::kDue) return false;
  queue_->rotation = Queue::Rotation::kAskedFor;
  return true;
}

absl::Status SegmentWriter::Sync() { return Await(false); }

absl::Status SegmentWriter::Close() {
  absl::Status status = Await(true);
  if (!absl::IsDeadlineExceeded(status)) thread_.Join(kSecond);
  return status;
}

absl::Status SegmentWriter::Await(bool closing) {
  Queue& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  queue.closing = closing;
  queue.changed.notify_all();
  const uint64_t target = queue.done + queue.jobs.size() + (closing ? 1 : 0);
  while (queue.done < target) {
    const uint64_t seen = queue.done;
    if (!queue.changed.wait_for(lock, kFrozenAfter, [&] { return queue.done != seen; })) {
      return absl::DeadlineExceededError(
          absl::StrCat("the disk has not answered for ", kFrozenAfter.count(), " s"));
    }
  }
  return queue.error;
}

}  // namespace aclprof
