#pragma once

#include <array>
#include <map>

#include "analysis/queue.h"
#include "records/record_sink.h"

namespace aclprof {

// What the host's threads have lately been doing.
class ThreadStates {
 public:
  using Times = std::array<double, kThreadStates>;  // In nanoseconds, by ThreadState.

  void Add(const ThreadSpan& span);
  // They add up to less than the interval where the state is unknown.
  Times During(uint32_t thread, int64_t start_ns, int64_t end_ns);

 private:
  static constexpr size_t kMaxThreads = 64;
  static constexpr size_t kMaxSpans = 2048;  // Of each.

  using Spans = SortedQueue<ThreadSpan, &ThreadSpan::end_ns>;

  std::map<uint32_t, Spans> threads_;
  Spans collections_;
};

}  // namespace aclprof
