#include "analysis/steps/device_output.h"

namespace aclprof {

void DeviceOutput::Add(const Task& task) {
  if (task.end_ns < start_ns_) return;
  if (!context_.options.ordered) return context_.sink.OnTask(task);
  clock_offset_.Observe(task);
  order_.Push(Held{task.start_ns, tasks_.Put(task), nullptr});
}

void DeviceOutput::Add(Collective&& collective) {
  if (collective.end_ns < start_ns_) return;
  if (!context_.options.ordered) return context_.sink.OnCollective(collective);
  const int64_t start_ns = collective.start_ns;
  order_.Push(Held{start_ns, nullptr, collectives_.Put(std::move(collective))});
}

void DeviceOutput::Release(int64_t certain_ns, int64_t likely_ns) {
  // Enough to absorb the disorder between channels, however short the tasks are.
  constexpr size_t kEnoughHeld = kMaxHeld / 8;
  order_.Sort();
  size_t held = order_.size();
  int64_t reached_ns = certain_ns;
  order_.PopWhile([&](const Held& next) {
    const int64_t limit_ns = held > kMaxHeld      ? INT64_MAX
                             : held > kEnoughHeld ? likely_ns
                                                  : certain_ns;
    if (next.start_ns >= limit_ns) return false;
    --held;
    reached_ns = std::max(reached_ns, next.start_ns);
    if (next.task != nullptr) {
      Give(*next.task);
    } else {
      Give(*next.collective);
    }
    return true;
  });
  steps_.Reach(device_, reached_ns);
}

void DeviceOutput::Finish() { overlap_.Finish(); }

template <typename Event>
void DeviceOutput::Count(Event& event, Steps::Work::Kind kind) {
  using enum Steps::Work::Kind;
  event.launch.clock_offset_ns = clock_offset_.At(event.start_ns);
  event.trigger = event.launch.in_graph ? graph_launch_.value_or(Launch()) : event.launch;
  event.trigger.clock_offset_ns = event.launch.clock_offset_ns;
  const bool eager = event.launch.thread != 0 && !event.launch.in_graph;
  const Launch launch =
      eager ? event.launch : graph_launch_.value_or(Launch{.host_ns = event.start_ns});
  event.step = steps_.Add(
      {kind, device_, event.model, launch.thread, launch.host_ns, event.start_ns, event.end_ns});
  if (context_.options.overlap && kind != kOther) {
    overlap_.Add(kind == kComputing ? Overlap::Lane::kComputing : Overlap::Lane::kCommunication,
                 event.start_ns, event.end_ns);
  }
}

void DeviceOutput::Give(Task& task) {
  using enum Steps::Work::Kind;
  if (task.op == nullptr && task.host_type == "MODEL_EXECUTE") graph_launch_ = task.launch;
  Count(task, task.op != nullptr && !task.communicates ? kComputing : kOther);
  context_.sink.OnTask(task);
  tasks_.Free(&task);
}

void DeviceOutput::Give(Collective& collective) {
  using enum Steps::Work::Kind;
  Count(collective, collective.is_receive() ? kReceive : kCommunication);
  context_.sink.OnCollective(collective);
  collectives_.Free(&collective);
}

}  // namespace aclprof
