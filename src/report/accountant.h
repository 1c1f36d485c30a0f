#pragma once

#include <map>
#include <optional>
#include <vector>

#include "report/host_blame.h"

namespace aclprof::report {

// Turns the events of one capture's ordered analysis into spans: one for each task, collective,
// range and call, and for every moment in which a device is not computing one that says why.
class Accountant : public EventSink, public SpanSink {
 public:
  explicit Accountant(Costs& costs) : costs_(costs), blame_(costs, *this) {}

  void OnTask(const Task& task) override;
  void OnCollective(const Collective& collective) override;
  void OnApiRange(const ApiRange& range) override;
  void OnUserRange(const UserRange& range) override;
  void OnScopeEnd(const UserRange& range) override;
  void OnStep(const Step& step) override;
  void OnFinish(const LossCounts&) override;

 protected:
  // Idle time is also given from before a device's first work and after its last, since a step can
  // reach there.
  enum class Side : uint8_t { kBefore, kWithin, kAfter };
  Side SideOf(const Span& span) const;

  CostId CostOf(const Task& task);
  CostId CostOf(const Collective& collective);
  CostId CostOf(const UserRange& range);

  Costs& costs_;

 private:
  struct Sweep {
    std::optional<int64_t> swept_ns;
    int64_t first_ns = 0;
    int64_t last_ns = INT64_MAX;  // Known at the end.
    int64_t computing_until_ns = INT64_MIN;
    int64_t communicating_until_ns = INT64_MIN;
    int64_t copying_until_ns = INT64_MIN;
    CostId exposed = 0;  // Of the collective that ends last.
    // Of the latest launch.
    uint32_t thread = 0;
    int64_t clock_offset_ns = 0;
  };

  // Accounts for the time up to `ns`, when the work of `launch` starts.
  void SweepTo(uint32_t device, Sweep& sweep, int64_t ns, const Launch& launch);

  HostBlame blame_;
  std::map<uint32_t, Sweep> sweeps_;
  std::vector<std::optional<CostId>> operator_costs_;  // By Operator::id.
  CostId queued_ = costs_.IdOf(CostKind::kIdleQueued);
  CostId copying_ = costs_.IdOf(CostKind::kIdleCopying);
  CostId unknown_ = costs_.IdOf(CostKind::kIdle);
};

}  // namespace aclprof::report
