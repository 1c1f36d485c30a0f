#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "analysis/events.h"

namespace aclprof {

// Gives a sink its events, in order, on another core. Joining records and using the result are each
// about half of a command's work.
//
// Events point into their Analysis, so call Flush or Abandon before that is destroyed. OnFinish
// flushes. What the sink throws is thrown again from a later call.
class EventPipe final : public EventSink {
 public:
  explicit EventPipe(EventSink& sink) : sink_(sink) {}
  ~EventPipe() override { Abandon(); }

  // Returns once the sink has had every event.
  void Flush();
  // Waits only for the events that the sink has begun with.
  void Abandon() noexcept;

  void OnTask(const Task& task) override { Add(batch_.tasks, task, Kind::kTask); }
  void OnApiRange(const ApiRange& call) override { Add(batch_.calls, call, Kind::kCall); }
  void OnOverlap(const OverlapInterval& part) override {
    Add(batch_.overlaps, part, Kind::kOverlap);
  }
  void OnUserRange(const UserRange& range) override { AddRange(range, Kind::kRange); }
  void OnScopeBegin(const UserRange& range) override { AddRange(range, Kind::kScopeBegin); }
  void OnScopeEnd(const UserRange& range) override { AddRange(range, Kind::kScopeEnd); }

  void OnCapture(const CaptureInfo& x) override { Copy(&EventSink::OnCapture, x); }
  void OnDevice(const DeviceInfo& x) override { Copy(&EventSink::OnDevice, x); }
  void OnCallStack(const CallStack& x) override { Copy(&EventSink::OnCallStack, x); }
  void OnHostSample(const HostSample& x) override { Copy(&EventSink::OnHostSample, x); }
  void OnThreadSpan(const ThreadSpan& x) override { Copy(&EventSink::OnThreadSpan, x); }
  void OnCollective(const Collective& x) override { Copy(&EventSink::OnCollective, x); }
  void OnStep(const Step& x) override { Copy(&EventSink::OnStep, x); }
  void OnIteration(const Iteration& x) override { Copy(&EventSink::OnIteration, x); }
  void OnExternalId(const ExternalId& x) override { Copy(&EventSink::OnExternalId, x); }
  void OnDequeue(const Dequeue& x) override { Copy(&EventSink::OnDequeue, x); }
  void OnFusion(const Fusion& x) override { Copy(&EventSink::OnFusion, x); }
  void OnAllocation(const Allocation& x) override { Copy(&EventSink::OnAllocation, x); }
  void OnFrequency(const FrequencyChange& x) override { Copy(&EventSink::OnFrequency, x); }
  void OnCoreSample(const CoreSample& x) override { Copy(&EventSink::OnCoreSample, x); }
  void OnSample(const Sample& x) override { Copy(&EventSink::OnSample, x); }
  void OnMemoryPeak(const MemoryPeak& x) override { Copy(&EventSink::OnMemoryPeak, x); }
  void OnUnfinishedCollective(const Collective& x) override {
    Copy(&EventSink::OnUnfinishedCollective, x);
  }

  void OnNote(std::string_view note) override;
  void OnOperator(const Operator& op) override;
  void OnModelName(uint32_t model, std::string_view name) override;
  void OnGraphOfModel(uint32_t model, uint32_t graph) override;
  void OnRequest(const RequestEvent& event) override;
  void OnFinish(const LossCounts& losses) override;

 private:
  static constexpr size_t kBatchEvents = 2048;
  static constexpr size_t kMaxQueued = 8;

  enum class Kind : uint8_t { kTask, kCall, kOverlap, kRange, kScopeBegin, kScopeEnd, kOther };
  using Other = std::function<void(EventSink&)>;

  // The common events lie in arrays of their own, and need no allocation.
  struct Batch {
    std::vector<Kind> order;
    std::vector<Task> tasks;
    std::vector<ApiRange> calls;
    std::vector<OverlapInterval> overlaps;
    std::vector<UserRange> ranges;
    std::string range_texts;  // Each one's message, and then its inputs.
    std::vector<Other> others;

    void GiveTo(EventSink& sink);  // And empties it.
  };

  template <typename Event>
  void Add(std::vector<Event>& events, const Event& event, Kind kind) {
    events.push_back(event);
    batch_.order.push_back(kind);
    if (batch_.order.size() == kBatchEvents) Submit();
  }
  void AddRange(const UserRange& range, Kind kind);
  void Later(const Other& give) { Add(batch_.others, give, Kind::kOther); }
  template <typename Event>
  void Copy(void (EventSink::*handler)(const Event&), const Event& event) {
    Later([handler, event](EventSink& sink) { (sink.*handler)(event); });
  }

  void Submit();
  void AwaitFewerThan(size_t count, std::unique_lock<std::mutex>& lock);
  void Serve();

  EventSink& sink_;
  Batch batch_;

  // From this cache line on, the members are shared, under the lock.
  alignas(64) std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> queued_;  // The first stays while the sink has it.
  std::vector<Batch> spare_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace aclprof
