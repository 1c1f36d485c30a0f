#pragma once

#include <limits>
#include <optional>

#include "analysis/wait_clock.h"
#include "ascend/join/host/host_task.h"
#include "base/memory.h"

namespace aclprof {

// The tasks of the static or captured graph on one stream: reported once, run many times.
//
// A later graph can take over the stream's ids while runs of the earlier one are still to be
// matched, so each id keeps its last few versions, each with the time at which it was retired.
class GraphTasks {
 public:
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

  struct Version {
    HostTask task;
    int64_t reported_ns = 0;
    int64_t retired_ns = kNever;
    WaitClock::Time retired_at = 0;
  };

  bool empty() const { return versions_.empty(); }

  // Whether this very report is known already, with its launch.
  bool Has(uint32_t id, int64_t reported_ns) const;
  void Add(HostTask&& task, int64_t reported_ns);

  // Ends everything reported before `host_ns`, also if it is only added later.
  void Retire(int64_t host_ns, const WaitClock& waits) {
    retired_ns_ = std::max(retired_ns_, host_ns);
    retired_at_ = waits.now();
    if (host_ns > oldest_live_ns_) Sweep(host_ns, waits);
  }

  // The version that was in force at `host_ns`, which can be early by `error_ns`.
  const Version* At(uint32_t id, int64_t host_ns, int64_t error_ns) const;
  const Version* Newest(uint32_t id) const;
  const Version* LastRetired(uint32_t id) const;

 private:
  static constexpr size_t kMaxVersions = 64;

  void Sweep(int64_t host_ns, const WaitClock& waits);

  CountedMap<uint32_t, CountedVector<Version>> versions_;  // Oldest first.
  int64_t oldest_live_ns_ = kNever;
  int64_t retired_ns_ = -kNever;    // The latest retirement,
  WaitClock::Time retired_at_ = 0;  // and when it was learnt.
};

}  // namespace aclprof
