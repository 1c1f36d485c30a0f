#include "runtime/engine/live_steps.h"

#include "base/clock.h"

namespace aclprof {
namespace {

// After a step, for its records; and for its work, if no later work has ended.
constexpr int64_t kRecordsWaitNs = 100 * kMillisecond;
constexpr int64_t kWorkWaitNs = 500 * kMillisecond;
constexpr size_t kMaxItems = 1 << 15;
constexpr size_t kMaxSteps = 1 << 12;

}  // namespace

void LiveSteps::OnTask(const Task& task) {
  if (StepMeter::Takes(task)) Hold(task.launch, meter_.ItemOf(task));
}

void LiveSteps::OnCollective(const Collective& collective) {
  Hold(collective.launch, StepMeter::ItemOf(collective));
}

void LiveSteps::Hold(const Launch& launch, const StepMeter::Item& item) {
  const bool eager = launch.thread != 0 && !launch.in_graph;
  const Held held{eager ? launch.host_ns : item.start_ns, eager ? launch.thread : 0, item};
  latest_launch_ns_ = std::max(latest_launch_ns_, held.launch_ns);
  items_.Push(held);
  if (items_.size() < kMaxItems) return;
  items_.Sort();
  items_.Pop(kMaxItems / 2);
  complete_from_ns_ = items_.front().launch_ns;
}

void LiveSteps::OnStep(const Step& step) {
  steps_.Push(step);
  if (steps_.size() < kMaxSteps) return;
  steps_.Sort();
  items_.Sort();
  while (steps_.size() > kMaxSteps / 2) MeasureFirst();
}

void LiveSteps::OnRestart() noexcept {
  meter_ = {};  // It knows operators by their ids.
  complete_from_ns_ = HostNs();
}

void LiveSteps::OnPass(int64_t read_ns, const LossCounts& /*losses*/) {
  steps_.Sort();
  items_.Sort();
  while (!steps_.empty()) {
    const int64_t end_ns = steps_.front().end_ns;
    const bool overtaken = latest_launch_ns_ > end_ns;
    const bool crowded = items_.size() > kMaxItems / 2 || steps_.size() > kMaxSteps / 2;
    const bool waited = read_ns >= end_ns + (overtaken ? kRecordsWaitNs : kWorkWaitNs);
    if (!waited && !(overtaken && crowded)) break;
    MeasureFirst();
  }
}

void LiveSteps::MeasureFirst() {
  Step step = std::move(steps_.front());
  steps_.Pop();
  Measure(std::move(step));
}

// Where threads have steps side by side, each step has only what its own thread launched.
void LiveSteps::Measure(Step step) {
  const std::span<Held> during = items_.Between(step.start_ns, step.end_ns);
  const bool has_own =
      step.thread != 0 && std::ranges::count(during, step.thread, &Held::thread) != 0;
  std::vector<const StepMeter::Item*> items;
  for (const Held& held : during) {
    if (has_own && held.thread != step.thread && held.thread != 0) continue;
    if (step.device == kNoDevice || step.device == held.item.device) items.push_back(&held.item);
  }
  std::ranges::sort(items, {},
                    [](const auto* item) { return std::pair(item->device, item->start_ns); });

  // Earlier work, which also shows when a gap was no stall. No later step can start before this
  // one.
  const auto before = items_.items().first(during.data() - items_.items().data());
  for (const Held& held : before) meter_.Add(0, held.item);

  step.id = 1;
  if (items.empty()) Judge(meter_.Finish(step));
  for (size_t i = 0; i < items.size(); ++i) {
    meter_.Add(step.id, *items[i]);
    step.end_ns = std::max(step.end_ns, items[i]->end_ns);
    step.device = items[i]->device;
    if (i + 1 < items.size() && items[i + 1]->device == step.device) continue;
    Judge(meter_.Finish(step));
    step.end_ns = step.closed_ns;
  }
  items_.Pop(before.size());
}

void LiveSteps::Judge(const StepWork& work) {
  if (work.step.start_ns < complete_from_ns_) return OnJudged(work, {});
  const Judgement judgement = is_warm() ? model_.Judge(work) : Judgement();
  model_.Learn(work);
  ++judged_;
  OnJudged(work, judgement);
}

}  // namespace aclprof
