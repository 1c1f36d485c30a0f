#include "export/scopes/scope_recorder.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace aclprof {
namespace {

std::string WithoutDigits(std::string_view name) {
  std::string rest(name);
  std::erase_if(rest, absl::ascii_isdigit);
  return rest;
}

bool IsStarted(const UserRange& range) { return range.kind == UserRange::Kind::kStartStop; }

}  // namespace

void ScopeRecorder::OnScopeBegin(const UserRange& range) {
  const std::string_view name = range.label.message;
  Thread& thread = threads_[range.thread];
  if (IsStarted(range) && (Overlaps(name) || thread.open.size() >= ScopeTree::kMaxDepth)) return;
  const ScopeId outer = thread.innermost();
  const ScopeId scope = tree_.Child(outer, range.role, name.empty() ? "(unnamed)" : name);
  thread.open.push_back({scope, scope != outer, IsStarted(range), range.id, range.start_ns});
  if (!has_npu_) return;
  Remember(thread.own, range.start_ns, scope);
  if (!told_of_queue_) queue_.OnScope(range);
}

void ScopeRecorder::OnScopeEnd(const UserRange& range) {
  Thread& thread = threads_[range.thread];
  std::vector<Open>& open = thread.open;
  const auto found = std::find_if(open.rbegin(), open.rend(), [&](const Open& other) {
    return other.start_ns == range.start_ns && other.started == IsStarted(range) &&
           (!other.started || other.id == range.id);
  });
  if (found == open.rend()) return;
  const size_t place = open.rend() - found - 1;
  if (found->started && (place + 1 != open.size() || range.end_thread != range.thread)) {
    DropOverlapping(thread, place);
  } else {
    if (found->counts && range.selected) {
      ++tree_[found->scope].count;
      tree_[found->scope].host_ns += static_cast<double>(range.end_ns - range.start_ns);
    }
    open.erase(open.begin() + static_cast<ptrdiff_t>(place));
    while (open.size() > place && open.back().started) DropOverlapping(thread, open.size() - 1);
  }
  if (has_npu_) Remember(thread.own, range.end_ns, thread.innermost());
}

bool ScopeRecorder::Overlaps(std::string_view name) const {
  return overlapping_.size() >= kMaxOverlappingNames ||
         (!overlapping_.empty() && overlapping_.contains(WithoutDigits(name)));
}

void ScopeRecorder::DropOverlapping(Thread& thread, size_t culprit) {
  overlapping_.insert(WithoutDigits(tree_[thread.open[culprit].scope].name));
  std::erase_if(thread.open,
                [&](const Open& open) { return open.started && Overlaps(tree_[open.scope].name); });
}

ScopeId ScopeRecorder::ScopeAt(const History& history, int64_t ns) {
  const auto after = std::ranges::upper_bound(history, ns, {}, &Moment::ns);
  return after == history.begin() ? ScopeTree::kRoot : after[-1].scope;
}

void ScopeRecorder::Remember(History& history, int64_t ns, ScopeId scope) {
  history.push_back({history.empty() ? ns : std::max(ns, history.back().ns), scope});
  if (++moments_ < kMaxMoments) return;
  moments_ = kMaxMoments / 2;
  for (auto& [id, thread] : threads_) {
    for (History* older : {&thread.own, &thread.borrowed}) {
      older->erase(older->begin(), older->begin() + std::ssize(*older) / 2);
    }
  }
}

void ScopeRecorder::OnApiRange(const ApiRange& call) {
  if (!told_of_queue_) queue_.OnCall(call);
}

void ScopeRecorder::OnDequeue(const Dequeue& dequeue) {
  if (!std::exchange(told_of_queue_, true)) queue_ = {};
  Borrow(dequeue);
}

void ScopeRecorder::Borrow(const Dequeue& dequeue) {
  const ScopeId scope = ScopeAt(threads_[dequeue.enqueue_thread].own, dequeue.enqueue_ns);
  History& borrowed = threads_[dequeue.thread].borrowed;
  Remember(borrowed, dequeue.start_ns, scope);
  Remember(borrowed, dequeue.end_ns, ScopeTree::kRoot);
}

// An operator that ran on the CPU has its time as a scope already.
void ScopeRecorder::OnTask(const Task& task) {
  const bool works = task.op != nullptr ? task.op->kind != OperatorKind::kHostCpu
                                        : task.host_type == "MEMCPY_ASYNC";
  if (works && !task.communicates) Charge(task.trigger, task.duration_ns);
}

void ScopeRecorder::OnCollective(const Collective& collective) {
  Charge(collective.trigger, static_cast<double>(collective.end_ns - collective.start_ns));
}

void ScopeRecorder::Charge(const Launch& launch, double ns) {
  queue_.Match(launch, [&](const Dequeue& dequeue) { Borrow(dequeue); });
  ScopeId scope = ScopeTree::kRoot;
  if (const auto thread = threads_.find(launch.thread); thread != threads_.end()) {
    scope = ScopeAt(thread->second.borrowed, launch.host_ns);
    if (scope == ScopeTree::kRoot) scope = ScopeAt(thread->second.own, launch.host_ns);
  }
  tree_[scope].device_self_ns += ns;
}

}  // namespace aclprof
