#include "input/event_router.h"

#include <algorithm>

namespace aclprof {

bool EventRouter::On(uint32_t device) const {
  return !selection_.device || device == *selection_.device || device == kNoDevice;
}

bool EventRouter::During(int64_t start_ns, int64_t end_ns) const {
  return start_ns <= selection_.end_ns && end_ns >= selection_.begin_ns &&
         (selection_.step_spans == nullptr || selection_.step_spans->Overlaps(start_ns, end_ns));
}

bool EventRouter::Within(StepRef step, int64_t start_ns, int64_t end_ns) const {
  if (selection_.step_spans != nullptr && step.id == 0) return false;
  if (!selection_.steps) return start_ns <= selection_.end_ns && end_ns >= selection_.begin_ns;
  return step.id != 0 && step.index >= selection_.steps->first &&
         step.index <= selection_.steps->second;
}

// Cut to size, so that the lanes add up to the selected time.
void EventRouter::OnOverlap(const OverlapInterval& interval) {
  OverlapInterval cut = interval;
  std::pair span(selection_.begin_ns, selection_.end_ns);
  if (selection_.steps) span = selection_.work[cut.device];
  cut.start_ns = std::max(cut.start_ns, span.first);
  cut.end_ns = std::min(cut.end_ns, span.second);
  if (!On(cut.device) || cut.start_ns >= cut.end_ns) return;
  const auto pass = [&](int64_t start_ns, int64_t end_ns) {
    PassIf(true, &EventSink::OnOverlap, OverlapInterval{cut.device, cut.lane, start_ns, end_ns});
  };
  if (selection_.step_spans == nullptr) return pass(cut.start_ns, cut.end_ns);
  selection_.step_spans->ForEachPart(cut.device, cut.start_ns, cut.end_ns, pass);
}

void EventRouter::OnCapture(const CaptureInfo& capture) {
  PassIf(true, &EventSink::OnCapture, capture);
}

void EventRouter::OnDevice(const DeviceInfo& device) {
  PassIf(On(device.id), &EventSink::OnDevice, device);
}

void EventRouter::OnCallStack(const CallStack& stack) {
  PassIf(true, &EventSink::OnCallStack, stack);
}

void EventRouter::OnHostSample(const HostSample& sample) {
  PassIf(During(sample.host_ns, sample.host_ns), &EventSink::OnHostSample, sample);
}

void EventRouter::OnThreadSpan(const ThreadSpan& span) {
  PassIf(During(span.start_ns, span.end_ns), &EventSink::OnThreadSpan, span);
}

void EventRouter::OnNote(std::string_view note) { PassIf(true, &EventSink::OnNote, note); }

void EventRouter::OnOperator(const Operator& op) { PassIf(true, &EventSink::OnOperator, op); }

void EventRouter::OnModelName(uint32_t model, std::string_view name) {
  PassIf(true, &EventSink::OnModelName, model, name);
}

void EventRouter::OnTask(const Task& task) {
  PassIf(On(task.device) && Within(task.step, task.start_ns, task.end_ns), &EventSink::OnTask,
         task);
}

void EventRouter::OnCollective(const Collective& collective) {
  PassIf(On(collective.device) && Within(collective.step, collective.start_ns, collective.end_ns),
         &EventSink::OnCollective, collective);
}

void EventRouter::OnStep(const Step& step) {
  PassIf(On(step.device) && Within({step.id, step.index}, step.start_ns, step.end_ns),
         &EventSink::OnStep, step);
}

void EventRouter::OnIteration(const Iteration& iteration) {
  PassIf(On(iteration.device) && During(iteration.start_ns, iteration.end_ns),
         &EventSink::OnIteration, iteration);
}

void EventRouter::OnApiRange(const ApiRange& range) {
  PassIf(During(range.start_ns, range.end_ns), &EventSink::OnApiRange, range);
}

void EventRouter::OnUserRange(const UserRange& range) {
  PassIf(On(range.device) && During(range.start_ns, range.end_ns), &EventSink::OnUserRange, range);
}

// Every edge is passed on, because what is selected can lie within what is not.
void EventRouter::OnScopeBegin(const UserRange& range) {
  PassIf(true, &EventSink::OnScopeBegin, range);
}

void EventRouter::OnScopeEnd(const UserRange& range) {
  UserRange marked = range;
  marked.selected &= During(range.start_ns, range.end_ns);
  PassIf(true, &EventSink::OnScopeEnd, marked);
}

void EventRouter::OnDequeue(const Dequeue& dequeue) {
  PassIf(true, &EventSink::OnDequeue, dequeue);
}

void EventRouter::OnRequest(const RequestEvent& event) {
  PassIf(During(event.host_ns, event.host_ns), &EventSink::OnRequest, event);
}

// Where reading stops short, every collective that is left looks unfinished.
void EventRouter::OnUnfinishedCollective(const Collective& collective) {
  PassIf(On(collective.device) && selection_.end_ns == INT64_MAX,
         &EventSink::OnUnfinishedCollective, collective);
}

void EventRouter::OnFusion(const Fusion& fusion) { PassIf(true, &EventSink::OnFusion, fusion); }

void EventRouter::OnAllocation(const Allocation& block) {
  PassIf(On(block.device) && During(block.allocated ? block.allocated->host_ns : INT64_MIN,
                                    block.released ? block.released->host_ns : INT64_MAX),
         &EventSink::OnAllocation, block);
}

void EventRouter::OnFrequency(const FrequencyChange& change) {
  PassIf(On(change.device) && During(change.host_ns, INT64_MAX), &EventSink::OnFrequency, change);
}

void EventRouter::OnCoreSample(const CoreSample& sample) {
  PassIf(On(sample.device) && During(sample.host_ns, sample.host_ns), &EventSink::OnCoreSample,
         sample);
}

void EventRouter::OnSample(const Sample& sample) {
  PassIf(On(sample.device) && During(sample.host_ns, sample.host_ns), &EventSink::OnSample, sample);
}

void EventRouter::OnMemoryPeak(const MemoryPeak& peak) {
  PassIf(On(peak.device), &EventSink::OnMemoryPeak, peak);
}

// Where reading starts late or stops short, the analysis misses records that were never lost.
void EventRouter::OnFinish(const LossCounts& losses) {
  LossCounts certain = losses;
  if (!selection_.all_times()) {
    for (size_t i = 0; i < kLossCount; ++i) {
      if (kLossCauses[i].stage == LossStage::kAnalysis) certain.counts[i] = 0;
    }
    OnNote("Only some steps or times are shown, so records that the device lost are not counted.");
  }
  PassIf(true, &EventSink::OnFinish, certain);
}

}  // namespace aclprof
