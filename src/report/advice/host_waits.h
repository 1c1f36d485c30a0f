// Sorts the time in which devices waited for the host by what would give it back.
//
// A call that blocks the host costs the device no more than the call's own length, and only as much
// of that as the device then spends waiting: the host would otherwise have been that far ahead.
#pragma once

#include <deque>
#include <map>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "analysis/events.h"

namespace aclprof::report {

struct HostWaits {
  // No launch takes this long. A longer gap is other work, or outside a step a pause.
  static constexpr int64_t kLongGapNs = 2'000'000;
  // Before a step's first launch and after its last wait, less than this is unavoidable.
  static constexpr int64_t kLongEdgeNs = 300'000;

  struct Sum {
    uint64_t count = 0;
    double ns = 0;
  };

  Sum launches;
  Sum syncs_in_steps;
  Sum other_syncs;
  Sum compilations;
  Sum long_gaps;              // Within steps, their edges included.
  double short_edges_ns = 0;  // Of steps, where they are short enough to be launches.
  double paused_ns = 0;
  double beyond_work_ns = 0;  // Of steps, before the first work or after the last.
};

class HostWaitMeter {
 public:
  struct Gap {  // In the host's time.
    enum Place : uint8_t { kInStep, kAtEdgeOfStep, kOutsideSteps, kBeyondWork };

    int64_t start_ns;
    int64_t launched_ns;  // The task that ended it.
    int64_t end_ns;
    uint32_t thread;
    Place place;
  };

  // Each device's gaps come in order.
  void AddGap(uint32_t device, const Gap& gap);
  void AddCall(const ApiRange& call);
  void AddStep(const Step& step);
  HostWaits Finish(uint32_t device);

 private:
  // Holding gaps back evens out the order in which calls, tasks and steps are reported.
  static constexpr size_t kHeldGaps = 1 << 14;
  static constexpr size_t kMaxCalls = 1 << 18;

  enum class CallKind : uint8_t { kOther, kSync, kExecute, kCompile };
  struct Call {
    int64_t end_ns;
    uint32_t thread;
    CallKind kind;
  };
  struct Device {
    std::deque<Gap> gaps;
    // The parts of steps before their first work and after their last, in order.
    std::deque<std::pair<int64_t, int64_t>> edges;
    int64_t returned_ns = INT64_MIN;  // From the latest call that waited for the device.
    HostWaits waits;
    int64_t seen_ns = INT64_MIN;  // Calls that started before this have been applied.
    int64_t compiled_until_ns = INT64_MIN;
    // How far the host would be ahead without those calls.
    double sync_lead_ns = 0;
    double compile_lead_ns = 0;
  };

  double ApplyCalls(Device& device, const Gap& gap);
  static double NsInEdges(const Device& device, int64_t from_ns, int64_t to_ns);
  static void SortEdge(Device& device, const Gap& gap, double compile_ns);
  void SortFirstGap(Device& device);

  std::map<uint32_t, Device> devices_;
  absl::btree_multimap<int64_t, Call> calls_;         // By start.
  absl::flat_hash_map<const char*, CallKind> kinds_;  // By the address of the name.
};

}  // namespace aclprof::report
