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
                   : name.ends_with("execute")            ? CallKind::kExecute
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
  auto& edges = device->second.edges;
  const int64_t first_ns = step.start_ns + step.time.preparing_ns;
  edges.emplace_back(step.start_ns, first_ns);
  edges.emplace_back(first_ns + step.time.stage_ns() + step.time.bubble_ns, step.end_ns);
  while (edges.size() > kMaxCalls) {
    const auto& gaps = device->second.gaps;
    const bool is_needed = !gaps.empty() && gaps.front().start_ns < edges.front().second;
    is_needed ? SortFirstGap(device->second) : edges.pop_front();
  }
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
      device.returned_ns = std::max(device.returned_ns, call.end_ns);
      if (call.kind == CallKind::kExecute) continue;
      device.sync_lead_ns = device.compile_lead_ns = 0;
      if (call.end_ns + kClockErrorNs >= gap.start_ns)
        sync_ns = std::max(sync_ns, static_cast<double>(ElapsedNs(start_ns, call.end_ns)));
    }
  }
  device.seen_ns = std::max(device.seen_ns, gap.launched_ns);
  return sync_ns;
}

double HostWaitMeter::NsInEdges(const Device& device, int64_t from_ns, int64_t to_ns) {
  double ns = 0;
  for (const auto& [start_ns, end_ns] : device.edges) {
    if (start_ns >= to_ns) break;
    const int64_t shared_ns = ElapsedNs(std::max(start_ns, from_ns), std::min(end_ns, to_ns));
    ns += static_cast<double>(std::max<int64_t>(shared_ns, 0));
  }
  return ns;
}

// Only its parts within steps are a fault. The time that a thread takes to wake is not.
void HostWaitMeter::SortEdge(Device& device, const Gap& gap, double compile_ns) {
  HostWaits& waits = device.waits;
  const double in_steps_ns = NsInEdges(device, gap.start_ns, gap.end_ns);
  const double between_ns = static_cast<double>(ElapsedNs(gap.start_ns, gap.end_ns)) - in_steps_ns;
  if (gap.place == Gap::kBeyondWork) {
    compile_ns = std::min(compile_ns, in_steps_ns);
    waits.beyond_work_ns += in_steps_ns;
  } else if (between_ns - compile_ns >= HostWaits::kLongGapNs) {
    waits.paused_ns += between_ns - std::max(compile_ns - in_steps_ns, 0.0);
  }
  waits.compilations.ns += compile_ns;
  const double ns =
      NsInEdges(device, std::max(gap.start_ns, device.returned_ns), gap.end_ns) - compile_ns;
  if (ns > 0 && ns < HostWaits::kLongGapNs) waits.short_edges_ns += ns;
  if (ns < HostWaits::kLongEdgeNs) return;
  ++waits.long_gaps.count;
  waits.long_gaps.ns += ns;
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
  ns -= compile_ns;
  const bool is_long = ns >= HostWaits::kLongGapNs;
  while (!device.edges.empty() && device.edges.front().second <= gap.start_ns)
    device.edges.pop_front();
  if (gap.place != Gap::kInStep && (is_long || gap.place != Gap::kOutsideSteps))
    return SortEdge(device, gap, compile_ns);
  waits.compilations.ns += compile_ns;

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
