#pragma once

#include <map>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "analysis/queue.h"
#include "report/span.h"

namespace aclprof::report {

// Charges the time in which a device waited for a launch to what the host was doing: the innermost
// range or call of the thread that launched. If that thread only launches for another, which runs
// the steps, the other's ranges count too. No further thread is ever blamed.
//
// Ranges are applied in order of end, so the first to cover a moment is the innermost. They are
// held until the devices' records, which lag the host's, have caught up.
class HostBlame {
 public:
  HostBlame(Costs& costs, SpanSink& sink) : costs_(costs), sink_(sink) {}

  // A device's gaps come in order, in its own time. Adding `offset_ns` gives the host's.
  void AddGap(uint32_t device, uint32_t thread, int64_t start_ns, int64_t end_ns,
              int64_t offset_ns);
  // No gap of this device will start before `ns`.
  void Reach(uint32_t device, int64_t ns) { devices_[device].reached_ns = ns; }
  // A range that was `started`, not pushed, may be a request that is merely under way. It is taken
  // for one if it runs across the edge of a step.
  void AddActivity(const Span& range_or_call, bool started = false);
  void AddStep(uint32_t thread, int64_t start_ns, int64_t end_ns);
  void Finish();

 private:
  // Holding this many evens out the order in which threads, ranges and calls are reported.
  static constexpr size_t kMinHeld = 1 << 15;
  static constexpr size_t kMaxHeld = 1 << 19;
  // Past this many, the oldest gap stops waiting for a range around it to end.
  static constexpr size_t kMaxGaps = 1 << 18;
  static constexpr size_t kMaxSteps = 1 << 18;

  struct Gap {  // In the host's time.
    int64_t start_ns;
    uint32_t thread;
    int64_t offset_ns;
    std::optional<CostId> elsewhere;  // What the thread of the steps was doing.
  };
  struct Waits {
    absl::btree_map<int64_t, Gap> gaps;  // By end. They do not overlap.
    int64_t reached_ns = INT64_MIN;
    int64_t last_end_ns = INT64_MIN / 2;
  };
  struct Activity : Span {
    bool started;

    // Of two that end together, the inner one comes first.
    std::pair<int64_t, int64_t> order() const { return {end_ns, ~start_ns}; }
  };

  void ApplyHeld(size_t keep, int64_t until_ns);
  bool CrossesSteps(const Span& range) const;
  void Apply(const Span& activity, uint32_t device, Waits& waits);
  CostId IdleIn(CostId activity);
  void Charge(CostId cost, uint32_t device, const Gap& gap, int64_t from_ns, int64_t to_ns);
  void GiveUpOldest(uint32_t device, Waits& waits);

  Costs& costs_;
  SpanSink& sink_;
  std::map<uint32_t, Waits> devices_;
  SortedQueue<Activity, &Activity::order> held_;
  size_t added_ = 0;
  // By thread: the ends of its latest steps, by their starts.
  absl::flat_hash_map<uint32_t, absl::btree_map<int64_t, int64_t>> steps_;
  size_t step_count_ = 0;
  absl::flat_hash_map<CostId, CostId> idle_in_;
};

}  // namespace aclprof::report
