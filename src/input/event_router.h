#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/events.h"
#include "analysis/steps/step_spans.h"

namespace aclprof {

// The part of a capture that is wanted. What overlaps the times is kept whole.
struct Selection {
  int64_t begin_ns = INT64_MIN;
  int64_t end_ns = INT64_MAX;
  int64_t tasks_from_ns = INT64_MIN;  // Earlier launches and tasks need not be decoded.
  // Inclusive. If set, it alone decides on steps, tasks and collectives.
  std::optional<std::pair<uint64_t, uint64_t>> steps;
  // With steps: from when to when each device computed and communicated for them.
  std::map<uint32_t, std::pair<int64_t, int64_t>> work;
  // As AnalysisOptions::step_range, with the times of the steps. What lies between them is left
  // out.
  std::string step_range;
  std::shared_ptr<const StepSpans> step_spans;
  std::optional<uint32_t> device;  // What belongs to no device is kept too.

  bool all_times() const { return begin_ns == INT64_MIN && end_ns == INT64_MAX; }
};

// Passes the selected events on to several sinks.
class EventRouter final : public EventSink {
 public:
  explicit EventRouter(Selection selection = {}) : selection_(std::move(selection)) {}

  void Add(EventSink& sink) { sinks_.push_back(&sink); }

  void OnCapture(const CaptureInfo& capture) override;
  void OnDevice(const DeviceInfo& device) override;
  void OnCallStack(const CallStack& stack) override;
  void OnHostSample(const HostSample& sample) override;
  void OnThreadSpan(const ThreadSpan& span) override;
  void OnNote(std::string_view note) override;
  void OnOperator(const Operator& op) override;
  void OnModelName(uint32_t model, std::string_view name) override;
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnStep(const Step& step) override;
  void OnIteration(const Iteration& iteration) override;
  void OnOverlap(const OverlapInterval& interval) override;
  void OnApiRange(const ApiRange& range) override;
  void OnUserRange(const UserRange& range) override;
  void OnScopeBegin(const UserRange& range) override;
  void OnScopeEnd(const UserRange& range) override;
  void OnDequeue(const Dequeue& dequeue) override;
  void OnRequest(const RequestEvent& event) override;
  void OnUnfinishedCollective(const Collective& collective) override;
  void OnFusion(const Fusion& fusion) override;
  void OnAllocation(const Allocation& block) override;
  void OnFrequency(const FrequencyChange& change) override;
  void OnCoreSample(const CoreSample& sample) override;
  void OnSample(const Sample& sample) override;
  void OnMemoryPeak(const MemoryPeak& peak) override;
  void OnFinish(const LossCounts& losses) override;

 private:
  template <typename Handler, typename... Arguments>
  void PassIf(bool selected, Handler handler, const Arguments&... arguments) {
    if (!selected) return;
    for (EventSink* sink : sinks_) (sink->*handler)(arguments...);
  }
  bool On(uint32_t device) const;
  bool During(int64_t start_ns, int64_t end_ns) const;
  bool Within(StepRef step, int64_t start_ns, int64_t end_ns) const;

  Selection selection_;
  std::vector<EventSink*> sinks_;
};

}  // namespace aclprof
