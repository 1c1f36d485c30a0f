#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/thread.h"
#include "collector/fanout.h"
#include "collector/threads/thread_probe.h"

namespace aclprof {

// Says what the threads that record are doing, at no cost to them: a thread of ours reads their
// counters, and takes the stack of one that has fallen silent. It is a consumer only in order to
// see who records, and to pass its findings on under the collector's lock.
class ThreadSampler : public Consumer {
 public:
  static constexpr size_t kMaxThreads = 16;

  ThreadSampler(Fanout& fanout, uint32_t hz) : fanout_(fanout), period_ns_(kSecond / hz) {}
  // It must have been removed from the collector.
  ~ThreadSampler() override;

  absl::Status Start();

  const char* name() const override { return "the sampler of threads"; }
  void OnPageRead(const PageMark& mark, size_t new_bytes) override;
  int64_t OnPass(int64_t now_ns) override;

 private:
  struct Watched {
    int64_t heard_ns = 0;   // When the collector last read a record of its.
    int64_t silent_ns = 0;  // It is overdue after this long.
    uint32_t batches = 0;
  };
  struct StackJob;

  int64_t Tick();
  void Keep(const ThreadSpan& span);
  void TakeStackIfOverdue(int64_t now_ns);
  void GiveStack();

  Fanout& fanout_;
  const int64_t period_ns_;

  std::mutex mutex_;  // Guards these three. It is taken with the collector's lock held.
  std::map<uint32_t, Watched> watched_;
  std::vector<ThreadSpan> spans_;
  bool slowed_ = true;  // Its ticks, for lack of records.

  // These belong to the ticker's thread.
  std::map<uint32_t, ThreadProbe> probes_;
  int64_t steady_ns_ = period_ns_;
  std::optional<ThrottleCounter> throttle_;

  // These need the collector's lock.
  const int64_t started_ns_ = HostNs();
  uint64_t next_collection_ = 0;
  std::shared_ptr<StackJob> job_;
  Thread job_thread_;
  int64_t next_job_ns_ = 0;

  Ticker ticker_;
};

}  // namespace aclprof
