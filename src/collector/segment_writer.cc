#include "collector/segment_writer.h"

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/guarded.h"
#include "base/memory.h"

namespace aclprof {

struct SegmentWriter::Queue {
  static constexpr size_t kJobsBehind = 32;
  static constexpr size_t kRescuedAtStart = 16;

  enum class Ending : uint8_t { kNotYet, kFinish, kDiscard };
  enum class Preamble : uint8_t { kNotDue, kDue, kQueued };

  static size_t BytesIn(const WriteJob& job) {
    return job.preamble.size() + job.chunks.state.size() + job.chunks.data.size();
  }

  void Serve(SegmentFiles& files) {
    std::unique_lock lock(mutex);
    for (bool first = true;;) {
      changed.wait(lock, [&] { return !jobs.empty() || ending != Ending::kNotYet; });
      if (jobs.empty()) break;
      WriteJob& job = jobs.front();
      const size_t bytes = BytesIn(job);
      const bool has_preamble = !job.preamble.empty();
      lock.unlock();
      const absl::Status status = files.Write(job);
      // Start waits for this, or workers that live for a moment would never get to it.
      if (std::exchange(first, false))
        Guarded([] { RescueSharedRings(kRescuedAtStart); }).IgnoreError();
      lock.lock();
      jobs.pop_front();
      charge.Set(charge.bytes() - bytes);
      refused = files.is_refused();
      if (has_preamble || preamble != Preamble::kQueued) {
        preamble = files.wants_preamble() ? Preamble::kDue : Preamble::kNotDue;
      }
      Done(status);
    }
    const bool discard = ending == Ending::kDiscard;
    lock.unlock();
    absl::Status status;
    discard ? files.Discard() : void(status = files.Finish());
    lock.lock();
    Done(status);
  }

  // These two need the lock.

  void Done(const absl::Status& status) {
    error.Update(status);
    ++done;
    changed.notify_all();
  }

  void End(Ending how) {
    if (ending == Ending::kNotYet) ending = how;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::list<WriteJob> jobs;  // The front one stays while it is being written.
  MemoryCharge charge{MemoryUse::kWriting};
  uint64_t submitted = 0;
  uint64_t done = 0;
  Ending ending = Ending::kNotYet;
  Preamble preamble = Preamble::kNotDue;
  bool refused = false;
  absl::Status error;
};

absl::Status SegmentWriter::Start(std::filesystem::path directory, uint64_t limit_bytes,
                                  PoolRef pool) {
  queue_ = std::make_shared<Queue>();
  const auto files = std::make_shared<std::optional<SegmentFiles>>(
      std::in_place, std::move(directory), limit_bytes, std::move(pool));
  return thread_.Start("aclprof-write", [queue = queue_, files] {
    UsePrivateDescriptors();
    queue->Serve(**files);
    files->reset();  // On this thread, which has the descriptors.
  });
}

SegmentWriter::~SegmentWriter() {
  if (queue_ == nullptr) return;
  const std::lock_guard lock(queue_->mutex);
  queue_->End(Queue::Ending::kFinish);
}

void SegmentWriter::Submit(WriteJob&& job) {
  const std::lock_guard lock(queue_->mutex);
  const WriteJob& queued = queue_->jobs.emplace_back(std::move(job));
  if (!queued.preamble.empty()) queue_->preamble = Queue::Preamble::kQueued;
  queue_->charge.Add(Queue::BytesIn(queued));
  ++queue_->submitted;
  queue_->changed.notify_all();
}

SegmentWriter::Health SegmentWriter::health() const {
  const std::lock_guard lock(queue_->mutex);
  return {queue_->refused, queue_->jobs.size() >= Queue::kJobsBehind, queue_->error};
}

bool SegmentWriter::wants_preamble() const {
  const std::lock_guard lock(queue_->mutex);
  return queue_->preamble == Queue::Preamble::kDue;
}

absl::Status SegmentWriter::Close(bool discard) {
  {
    const std::lock_guard lock(queue_->mutex);
    ++queue_->submitted;
    queue_->End(discard ? Queue::Ending::kDiscard : Queue::Ending::kFinish);
  }
  absl::Status status = Sync(kFrozenNs);
  if (!absl::IsDeadlineExceeded(status)) thread_.Join(kSecond);
  return status;
}

absl::Status SegmentWriter::Sync(int64_t timeout_ns) {
  Queue& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  for (const uint64_t target = queue.submitted; queue.done < target;) {
    const uint64_t seen = queue.done;
    if (!queue.changed.wait_for(lock, std::chrono::nanoseconds(timeout_ns),
                                [&] { return queue.done != seen; })) {
      return absl::DeadlineExceededError(
          absl::StrCat("the disk has not answered for ", timeout_ns / kSecond, " s"));
    }
  }
  return queue.error;
}

}  // namespace aclprof
