#include "runtime/features/statistics/thread_states.h"

namespace aclprof {

void ThreadStates::Add(const ThreadSpan& span) {
  if (span.state == ThreadState::kOverdue) return;
  if (threads_.size() == kMaxThreads && !threads_.contains(span.thread)) threads_.clear();
  Spans& spans = span.state == ThreadState::kCollecting ? collections_ : threads_[span.thread];
  spans.Push(span);
  spans.Sort();
  if (spans.size() > kMaxSpans) spans.Pop();
}

ThreadStates::Times ThreadStates::During(uint32_t thread, int64_t start_ns, int64_t end_ns) {
  const auto clip = [](Spans& spans, int64_t from_ns, int64_t to_ns, const auto& visit) {
    for (const ThreadSpan& span : spans.From(from_ns)) {
      if (span.start_ns >= to_ns) return;
      visit(span.state, std::max(span.start_ns, from_ns), std::min(span.end_ns, to_ns));
    }
  };
  Times times{};
  const auto add = [&](ThreadState state, int64_t from_ns, int64_t to_ns) {
    times[static_cast<size_t>(state)] += static_cast<double>(to_ns - from_ns);
  };
  const auto own = threads_.find(thread);
  // A collection stops every thread of Python's, whatever its own state seems to be.
  const auto add_own_until = [&](int64_t ns) {
    if (own != threads_.end() && start_ns < ns) clip(own->second, start_ns, ns, add);
  };
  clip(collections_, start_ns, end_ns, [&](ThreadState state, int64_t from_ns, int64_t to_ns) {
    add_own_until(from_ns);
    add(state, from_ns, to_ns);
    start_ns = to_ns;
  });
  add_own_until(end_ns);
  return times;
}

}  // namespace aclprof
