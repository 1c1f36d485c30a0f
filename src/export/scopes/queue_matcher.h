#pragma once

#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analysis/events.h"

namespace aclprof {

// Follows torch_npu's task queue when its own profiler is off, and so does not record it.
//
// Around each enqueue, torch_npu opens an operator that is named after the call of CANN's which the
// queue's thread will make, such as aclnnAdd. The queue keeps its order, so a call belongs to the
// earliest such operator of its name that is not yet taken. If records are missing, the match can
// be off until the queue next runs empty.
class QueueMatcher {
 public:
  void OnScope(const UserRange& range);
  void OnCall(const ApiRange& call);
  // Gives the dequeues of the launch's thread, up to the one around the launch.
  void Match(const Launch& launch, absl::FunctionRef<void(const Dequeue&)> give);

 private:
  static constexpr size_t kMaxWaiting = 1 << 18;  // Enqueues of one name, or calls of one thread.
  static constexpr size_t kMaxNames = 4096;

  struct Enqueue {
    uint32_t thread;
    int64_t ns;
  };
  struct Call {
    std::string_view name;
    int64_t start_ns;
    int64_t end_ns;
  };
  struct Consumer {
    std::deque<Call> calls;
    int64_t matched_until_ns = INT64_MIN;
    int64_t last_enqueue_ns = INT64_MIN;
  };

  absl::flat_hash_map<uint64_t, std::deque<Enqueue>> enqueues_;  // By CallKey.
  absl::flat_hash_map<uint32_t, Consumer> consumers_;            // By thread.
};

}  // namespace aclprof
