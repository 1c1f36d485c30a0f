#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/thread.h"
#include "capture/page_decoder.h"
#include "collector/anchoring.h"
#include "collector/consumer.h"
#include "collector/page_pool.h"

namespace aclprof {

// What the collector must know about a backend's reports.
struct ReportSource {
  bool in_ticks = false;  // Their times are ticks of the CPU's counter, not host nanoseconds.
  std::unique_ptr<ForwardingSink> filter;  // If set, all that is read passes through it first.
};

// Empties the rings into its consumers, on a thread of its own. Producers make no system calls, so
// it polls. Any thread may call it.
class Collector {
 public:
  // The thread runs from Start to Stop, which must not overlap.
  absl::Status Start(PoolRef pool, ReportSource reports = {});
  // After the last consumer has left. Returns the pool.
  PoolRef Stop();

  // A consumer first gets all that it needs to understand the records that follow.
  void Add(Consumer& consumer);
  // It first gets every record so far.
  void Remove(Consumer& consumer);

  // Drains the current pool, which it returns, and turns producers to `pool`. In between, it
  // removes the consumer `leaving`, if any.
  PoolRef SwitchPool(PoolRef pool, Consumer* leaving);
  void SetStampsOpen(bool open);

  // Gives the consumers every record so far, then runs `then` while none can come.
  void Drain(absl::FunctionRef<void()> then);
  // Runs `action` while no record can come, giving it the sink that reaches every consumer.
  void Publish(absl::FunctionRef<void(RecordSink&)> action);
  // Device records are in the rings. Returns whether any consumer wants them at once.
  bool Notify();

  // Gives `sink` the devices, notes and dictionary. Only from inside a call to a consumer or
  // action.
  void ReplayContext(RecordSink& sink) const;
  // Likewise, the latest anchors.
  void ReplayAnchors(RecordSink& sink) const;
  // Likewise, how many of the dictionary's entries the consumers have been given.
  size_t dictionary_position() const { return dictionary_position_; }

 private:
  // Remembers, on its way to the consumers, what one that joins later must be told.
  class Context : public ForwardingSink {
   public:
    void OnDevice(const DeviceInfo& device) override;
    void OnAnchor(const ClockAnchor& anchor) override;
    void OnNote(std::string_view note) override;
    void OnLoss(Loss cause, uint64_t count) override;

    std::map<uint32_t, DeviceInfo> devices;
    std::map<uint32_t, std::deque<ClockAnchor>> anchors;
    std::set<std::string> notes;
  };

  struct OpenPage {
    uint32_t index;
    PageDecoder decoder;
    uint32_t committed = 0;
    bool sealed = false;
  };

  RecordSink& input() { return reports_.filter != nullptr ? *reports_.filter : context_; }

  // These need the lock. Pass returns how soon the next is wanted.
  int64_t Pass();
  void Snapshot();
  size_t ReadPages();
  void AnchorHostClocks(int64_t now_ns);
  void ForwardLosses();
  void SetGates();
  void NoteUrgency();
  void Detach(Consumer& consumer);

  std::mutex mutex_;
  PoolRef pool_;
  bool stamps_open_ = false;
  ReportSource reports_;
  std::vector<Consumer*> consumers_;
  Context context_;
  std::vector<OpenPage> pages_;  // In the order they were opened, which is each thread's own.
  size_t dictionary_position_ = 0;
  LossCounts forwarded_;
  AnchorSchedule schedule_;
  int64_t pace_ns_ = 0;               // Between two passes, unless a consumer wants one sooner.
  std::atomic<bool> urgent_ = false;  // Relaxed: a stale value only delays one pass.
  Ticker ticker_;
};

}  // namespace aclprof
