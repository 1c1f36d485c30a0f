#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "export/scopes/queue_matcher.h"
#include "export/scopes/scope_tree.h"

namespace aclprof {

// Adds one capture's scopes to a tree. The time of a task goes to the scope that was innermost when
// it was launched, or when it was queued for another thread to launch.
class ScopeRecorder final : public EventSink {
 public:
  explicit ScopeRecorder(ScopeTree& tree) : tree_(tree) {}

  void OnDevice(const DeviceInfo& device) override { has_npu_ |= device.chip != kCpuChip; }
  void OnScopeBegin(const UserRange& range) override;
  void OnScopeEnd(const UserRange& range) override;
  void OnApiRange(const ApiRange& call) override;
  void OnDequeue(const Dequeue& dequeue) override;
  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;

 private:
  // Tasks come long after their launches. If more than this many edges lie between, a task counts
  // as launched outside every scope.
  static constexpr size_t kMaxMoments = 1 << 21;
  static constexpr size_t kMaxOverlappingNames = 256;

  struct Open {
    ScopeId scope;
    bool counts;  // False if the tree had no room for it.
    bool started;
    uint32_t id;
    int64_t start_ns;
  };
  struct Moment {
    int64_t ns;
    ScopeId scope;  // From then on.
  };
  using History = std::vector<Moment>;
  struct Thread {
    ScopeId innermost() const { return open.empty() ? ScopeTree::kRoot : open.back().scope; }

    std::vector<Open> open;
    History own;
    History borrowed;  // The scopes of other threads, whose work it launched.
  };

  static ScopeId ScopeAt(const History& history, int64_t ns);
  void Remember(History& history, int64_t ns, ScopeId scope);
  bool Overlaps(std::string_view name) const;
  void DropOverlapping(Thread& thread, size_t culprit);
  void Borrow(const Dequeue& dequeue);
  void Charge(const Launch& launch, double ns);

  ScopeTree& tree_;
  bool has_npu_ = false;
  absl::node_hash_map<uint32_t, Thread> threads_;
  size_t moments_ = 0;
  // Started ranges that were seen not to nest, as requests do not. The names have no digits.
  absl::flat_hash_set<std::string> overlapping_;
  QueueMatcher queue_;
  bool told_of_queue_ = false;  // Then there is no need to match names.
};

}  // namespace aclprof
