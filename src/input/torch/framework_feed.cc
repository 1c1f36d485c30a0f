#include "input/torch/framework_feed.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "base/text.h"

namespace aclprof::torch_npu {
namespace {

std::vector<UserRange> RangesOf(const Framework& framework) {
  using enum UserRange::Role;
  std::vector<UserRange> ranges;
  const auto add = [&](const Framework::Span& span, std::string_view name, UserRange::Role role) {
    ranges.push_back({.kind = UserRange::Kind::kPushPop,
                      .label = {name},
                      .thread = span.thread,
                      .end_thread = span.thread,
                      .start_ns = span.start_ns,
                      .end_ns = span.end_ns,
                      .role = role});
  };
  for (const Framework::Op& op : framework.ops) {
    add(op, op.step() ? "ProfilerStep" : op.name, op.of_user || op.step() ? kRange : kOperator);
  }
  for (const Framework::PythonCall& call : framework.python_calls) {
    if (call.instance) add(call, call.name, kModule);
  }
  return ranges;
}

std::vector<Dequeue> DequeuesOf(const Framework& framework) {
  absl::flat_hash_map<uint64_t, const Framework::QueueSpan*> enqueues;
  for (const Framework::QueueSpan& enqueue : framework.enqueues) enqueues[enqueue.id] = &enqueue;
  std::vector<Dequeue> dequeues;
  for (const Framework::QueueSpan& dequeue : framework.dequeues) {
    const auto found = enqueues.find(dequeue.id);
    if (found == enqueues.end()) continue;
    dequeues.push_back({dequeue.thread, dequeue.start_ns, dequeue.end_ns, found->second->thread,
                        found->second->start_ns});
  }
  std::ranges::stable_sort(dequeues, {}, &Dequeue::enqueue_ns);
  return dequeues;
}

}  // namespace

FrameworkFeed::FrameworkFeed(Framework framework, const AnalysisOptions& options,
                             Analysis& analysis, EventSink& sink)
    : framework_(std::move(framework)),
      wants_ranges_(options.user_ranges),
      sink_(sink),
      scopes_(RangesOf(framework_), sink),
      dequeues_(DequeuesOf(framework_)) {
  Add(analysis);
}

std::vector<Step> FrameworkFeed::Steps(const std::string& step_range) const {
  std::vector<Step> steps = scopes_.StepsNamed(step_range);
  for (const Framework::Op& op : framework_.ops) {
    Step step{.source = Step::Source::kDeclared,
              .start_ns = op.start_ns,
              .end_ns = op.end_ns,
              .thread = op.thread};
    if (step_range.empty() && op.step() && absl::SimpleAtoi(Absl(*op.step()), &step.index)) {
      steps.push_back(step);
    }
  }
  // A step owns what is launched during it, so it must last until the queue has caught up.
  int64_t launched_ns = INT64_MIN;
  auto next = dequeues_.begin();
  for (Step& step : steps) {
    const int64_t enqueued_ns = step.end_ns;
    for (; next != dequeues_.end() && next->enqueue_ns < step.start_ns; ++next) {
      launched_ns = std::max(launched_ns, next->end_ns);
    }
    step.start_ns = std::max(step.start_ns, launched_ns);
    for (; next != dequeues_.end() && next->enqueue_ns <= enqueued_ns; ++next) {
      launched_ns = std::max(launched_ns, next->end_ns);
    }
    step.end_ns = std::max(step.end_ns, launched_ns);
  }
  return steps;
}

void FrameworkFeed::OnProgress(int64_t host_ns) {
  GiveUpTo(host_ns);
  ForwardingSink::OnProgress(host_ns);
}

void FrameworkFeed::Finish() {
  GiveUpTo(INT64_MAX);
  for (const std::string& note : framework_.notes) OnNote(note);
  OnLoss(Loss::kDamagedBytes, framework_.damaged_bytes);
}

void FrameworkFeed::GiveUpTo(int64_t host_ns) {
  if (!wants_ranges_) return;
  for (; next_dequeue_ < dequeues_.size(); ++next_dequeue_) {
    const Dequeue& dequeue = dequeues_[next_dequeue_];
    if (dequeue.enqueue_ns > host_ns) break;
    scopes_.GiveUpTo(dequeue.enqueue_ns);
    sink_.OnDequeue(dequeue);
  }
  scopes_.GiveUpTo(host_ns);
}

}  // namespace aclprof::torch_npu
