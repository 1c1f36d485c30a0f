#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "base/thread.h"
#include "capture/page_decoder.h"
#include "collector/anchoring.h"
#include "collector/fanout.h"
#include "collector/page_pool.h"

namespace aclprof {

// All that the collector reads passes through this first. It must let no exception out.
class ReportFilter : public ForwardingSink {
 public:
  // After each pass. Takes the reports of graphs that are gone out of the dictionary, and returns
  // them. Consumers have been given those before the serial `given`. This one may throw.
  virtual ReportLog ForgetOldGraphs(uint64_t given, int64_t now_ns) = 0;
};

// What the collector must know about a backend's reports.
struct ReportSource {
  bool in_ticks = false;  // Their times are ticks of the CPU's counter, not host nanoseconds.
  std::unique_ptr<ReportFilter> filter;  // Can be null.
};

// Empties the rings into its consumers, on a thread of its own. Producers make no system calls, so
// it polls, and only a burst that would overrun its doze wakes it. Any thread may call it. It reads
// the rings without allocating.
class Collector {
 public:
  // The thread runs from Start to Stop, which must not overlap.
  absl::Status Start(PoolRef pool, ReportSource reports = {});
  // After the last consumer has left. It need not have started.
  void Stop() noexcept;

  // A consumer first gets all that it needs to understand the records that follow.
  void Add(Consumer& consumer);
  // It first gets every record so far. It need not have been added.
  void Remove(Consumer& consumer) noexcept;

  size_t ring_bytes() const { return pool_ ? pool_->resident_bytes() : 0; }  // Needs the lock.

  // Drains the current pool, and turns producers to `pool`. In between, it removes the consumer
  // `leaving`, if any.
  void SwitchPool(PoolRef pool, Consumer* leaving) noexcept;
  void SetStampsOpen(bool open) noexcept;

  // Gives the consumers every record so far, then runs `then` while none can come.
  void Drain(absl::FunctionRef<void()> then);
  // Runs `action` while no record can come, giving it the sink that reaches every consumer.
  void Publish(absl::FunctionRef<void(RecordSink&)> action);
  // Device records are in the rings. Returns whether any consumer wants them at once.
  bool Notify();

  // Only from inside a call to a consumer, or one of the actions above.
  Fanout& fanout() { return fanout_; }

 private:
  RecordSink& input() {
    return reports_.filter != nullptr ? *reports_.filter : static_cast<RecordSink&>(fanout_);
  }

  // These need the lock. Pass returns how soon the next is wanted.
  int64_t Pass() noexcept;
  void Pace(int64_t now_ns, size_t bytes);
  size_t ReadPages(std::vector<PagePool::OpenPage>& pages, int64_t now_ns);
  void AnchorHostClocks(int64_t now_ns);
  void FollowWallClock();
  void ForwardLosses();
  void SetGates();

  std::mutex mutex_;
  PoolRef pool_;
  bool stamps_open_ = false;
  ReportSource reports_;
  Fanout fanout_;
  std::unique_ptr<PageDecoder> decoder_;
  LossCounts forwarded_;
  AnchorSchedule schedule_;
  std::optional<ClockAnchor> wall_clock_read_;  // The latest reading,
  int64_t epoch_given_ns_ = 0;                  // and what consumers were told last.
  bool warned_of_names_ = false;
  int64_t pace_ns_ = 0;  // Between two passes, unless a consumer wants one sooner.
  int64_t passed_ns_ = 0;
  int64_t heard_ns_ = 0;  // When a pass last found a record.
  // Relaxed: a stale value only delays one pass.
  std::atomic<bool> urgent_ = false;
  std::atomic<bool> dozing_ = false;
  Ticker ticker_;
};

}  // namespace aclprof
