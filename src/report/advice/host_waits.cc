#include "report/advice/host_waits.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "export/exporter.h"

namespace aclprof::report {

void HostWaitMeter::AddGap(uint32_t id, const Gap& gap) {
  Device& device = devices_[id];
  device.gaps.push_back(gap);
  if (device.gaps.size() > kHeldGaps) SortFirstGap(device);
}

void HostWaitMeter::AddCall(const ApiRange& call) {
  const auto [kind, added] = kinds_.try_emplace(call.name.data());
  if (added) {
    const std::string name = absl::AsciiStrToLower(Absl(call.name));
    kind->second = absl::StrContains(name, "synchronize") ? CallKind::kSync
                   : absl::StrContains(name, "compile")   ? CallKind::kCompile
                                                          : CallKind::kOther;
  }
  if (kind->second == CallKind::kOther || call.end_ns <= call.start_ns) return;
  calls_.insert({call.start_ns, {call.end_ns, call.thread, kind->second}});
  if (calls_.size() <= kMaxCalls) return;
  for (auto& [id, device] : devices_) {
    while (!device.gaps.empty() && device.seen_ns <= calls_.begin()->first) SortFirstGap(device);
  }
  calls_.erase(calls_.begin());
}

void HostWaitMeter::AddStep(const Step& step) {
  const auto device = devices_.find(step.device);
  if (device == devices_.end() || step.from_rows) return;
  std::deque<Gap>& gaps = device->second.gaps;
  const auto first = std::partition_point(
      gaps.begin(), gaps.end(), [&](const Gap& gap) { return gap.end_ns <= step.start_ns; });
  if (first != gaps.end() && first->step == step.id) first->step_start_ns = step.start_ns;
}

HostWaits HostWaitMeter::Finish(uint32_t id) {
  Device& device = devices_[id];
  while (!device.gaps.empty()) SortFirstGap(device);
  return device.waits;
}

// Takes in the calls up to the gap's launch. Gives the length of a synchronisation that led to it.
double HostWaitMeter::ApplyCalls(Device& device, const Gap& gap) {
  constexpr int64_t kClockErrorNs = 50'000;
  double sync_ns = 0;
  auto next = calls_.lower_bound(device.seen_ns);
  for (; next != calls_.end() && next->first < gap.launched_ns; ++next) {
    const int64_t start_ns = next->first;
    const Call& call = next->second;
    // With one device, any thread can hold it up: torch_npu launches from a thread of its own.
    if (call.thread != gap.thread && devices_.size() > 1) continue;
    if (call.kind == CallKind::kCompile) {
      if (start_ns >= device.compiled_until_ns) ++device.waits.compilations.count;
      const int64_t from_ns = std::max(start_ns, device.compiled_until_ns);
      device.compiled_until_ns = std::max(from_ns, call.end_ns);
      device.compile_lead_ns += static_cast<double>(ElapsedNs(from_ns, device.compiled_until_ns));
    } else if (call.end_ns <= gap.launched_ns) {
      device.sync_lead_ns = device.compile_lead_ns = 0;
      if (call.end_ns + kClockErrorNs >= gap.start_ns)
        sync_ns = std::max(sync_ns, static_cast<double>(ElapsedNs(start_ns, call.end_ns)));
    }
  }
  device.seen_ns = std::max(device.seen_ns, gap.launched_ns);
  return sync_ns;
}

void HostWaitMeter::SortFirstGap(Device& device) {
  const Gap gap = device.gaps.front();
  device.gaps.pop_front();
  HostWaits& waits = device.waits;
  const double sync_ns = ApplyCalls(device, gap);
  const auto spend = [](double& lead_ns, double ns) {
    ns = std::min(ns, lead_ns);
    lead_ns -= ns;
    return ns;
  };

  auto ns = static_cast<double>(ElapsedNs(gap.start_ns, gap.end_ns));
  const double compile_ns = spend(device.compile_lead_ns, ns);
  waits.compilations.ns += compile_ns;
  ns -= compile_ns;
  const bool is_long = ns >= HostWaits::kLongGapNs;
  if (gap.place == Gap::kAtEdgeOfStep || (is_long && gap.place == Gap::kOutsideSteps)) {
    if (!is_long) return;
    const int64_t from_ns = std::clamp(gap.step_start_ns, gap.start_ns, gap.end_ns);
    const double in_step_ns =
        std::max(0.0, static_cast<double>(ElapsedNs(from_ns, gap.end_ns)) - compile_ns);
    waits.paused_ns += ns - in_step_ns;
    if (in_step_ns < HostWaits::kLongGapNs) return;
    ++waits.long_gaps.count;
    waits.long_gaps.ns += in_step_ns;
    return;
  }

  HostWaits::Sum& syncs = gap.place == Gap::kInStep ? waits.syncs_in_steps : waits.other_syncs;
  if (sync_ns > 0) {
    ++syncs.count;
    device.sync_lead_ns = sync_ns;
  }
  const double spared_ns = spend(device.sync_lead_ns, ns);
  syncs.ns += spared_ns;
  // A graph would close the later gaps too, but cannot hold a synchronisation.
  if (sync_ns > 0) ns -= spared_ns;
  if (ns <= 0) return;
  HostWaits::Sum& rest = is_long ? waits.long_gaps : waits.launches;
  ++rest.count;
  rest.ns += ns;
}

}  // namespace aclprof::report
