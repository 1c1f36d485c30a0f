#include "report/inspect.h"

#include <algorithm>

#include "base/status_macros.h"
#include "report/self_time.h"

namespace aclprof::report {
namespace {

class Inspector {
 public:
  Inspector(const Costs& costs, size_t devices, const StepSpans* steps,
            std::vector<Inspection*> wanted)
      : costs_(costs), devices_(devices), steps_(steps), wanted_(std::move(wanted)) {
    std::sort(wanted_.begin(), wanted_.end(), [](const Inspection* a, const Inspection* b) {
      return a->period.start_ns < b->period.start_ns;
    });
    int64_t reach_ns = INT64_MIN;
    for (Inspection* inspection : wanted_) {
      inspection->on_host = devices == 0;
      reach_ns_.push_back(reach_ns = std::max(reach_ns, inspection->period.end_ns));
    }
  }

  bool Wants(int64_t start_ns, int64_t end_ns) {
    bool any = false;
    ForEachDuring(start_ns, end_ns, [&](const Inspection&) { any = true; });
    return any;
  }

  void OnSpan(const Span& span) {
    ForEachDuring(span.start_ns, span.end_ns, [&](Inspection& to) { Add(span, to); });
  }

  void OnThreadSpan(const ThreadSpan& span) {
    ForEachDuring(span.start_ns, span.end_ns, [&](Inspection& to) {
      const uint32_t thread = to.period.thread;
      const bool matters =
          thread == 0 || thread == span.thread || span.state == ThreadState::kCollecting;
      if (to.purpose == Inspection::kHost && matters && to.thread_spans.size() < kMaxOfHost) {
        to.thread_spans.push_back(span);
      }
    });
  }

  void Finish() {
    for (Inspection* inspection : wanted_) KeepLongest(*inspection);
  }

 private:
  static constexpr size_t kMaxOfHost = 4096;
  static constexpr double kLeastWaitNs = 100e3;

  void ForEachDuring(int64_t start_ns, int64_t end_ns, auto visit) {
    size_t i = std::lower_bound(reach_ns_.begin(), reach_ns_.end(), start_ns) - reach_ns_.begin();
    for (; i < wanted_.size() && wanted_[i]->period.start_ns <= end_ns; ++i) {
      if (wanted_[i]->period.end_ns >= start_ns) visit(*wanted_[i]);
    }
  }

  void Add(const Span& span, Inspection& to) {
    const Period& period = to.period;
    if (period.device != kNoDevice && span.device != kNoDevice && span.device != period.device)
      return;
    Span shared = span;
    shared.start_ns = std::max(span.start_ns, period.start_ns);
    shared.end_ns = std::min(span.end_ns, period.end_ns);
    if (shared.ns() < std::min(span.ns(), 1.0)) return;
    AddPart(shared, to);
    if (to.purpose == Inspection::kHost) AddWait(shared, to);
    if (to.max_spans == 0) return;
    // Idle time can reach far beyond a device's work.
    to.spans.push_back(IsIdle(costs_[span.cost].kind) ? shared : span);
    if (to.spans.size() >= 2 * to.max_spans) KeepLongest(to);
  }

  static bool IsOfThread(const Span& span, const Period& period) {
    return period.thread == 0 || span.lane == period.thread;
  }

  void AddPart(const Span& span, Inspection& to) {
    const Period& period = to.period;
    const CostKind kind = costs_[span.cost].kind;
    const bool on_host = kind == CostKind::kRange && devices_ == 0 && span.ns() < period.ns() &&
                         IsOfThread(span, period);
    const bool is_work = on_host || kind == CostKind::kOperator;
    if (kind < CostKind::kExposed && (!is_work || to.purpose == Inspection::kHost)) return;
    double ns = to.purpose == Inspection::kPartsInSteps ? NsWithin(steps_, span) : span.ns();
    if (on_host) ns = self_times_[{&to, span.lane}].Of(span.start_ns, ns);
    const bool everywhere = period.device == kNoDevice && devices_ != 0;
    if (ns > 0) to.parts[span.cost] += ns / static_cast<double>(everywhere ? devices_ : 1);
  }

  void AddWait(const Span& span, Inspection& to) const {
    if (span.ns() < kLeastWaitNs || to.waits.size() == kMaxOfHost) return;
    const CostKind kind = costs_[span.cost].kind;
    const bool wanted =
        to.on_host
            ? (kind == CostKind::kRange || kind == CostKind::kCall) && IsOfThread(span, to.period)
            : kind >= CostKind::kIdleInRange && kind <= CostKind::kIdleQueued;
    if (wanted) to.waits.push_back(span);
  }

  static void KeepLongest(Inspection& inspection) {
    std::vector<Span>& spans = inspection.spans;
    const size_t most = inspection.max_spans;
    if (spans.size() <= most) return;
    std::nth_element(spans.begin(), spans.begin() + most, spans.end(),
                     [](const Span& a, const Span& b) { return a.ns() > b.ns(); });
    inspection.spans_left_out += spans.size() - most;
    spans.resize(most);
  }

  const Costs& costs_;
  size_t devices_;
  const StepSpans* steps_;
  std::vector<Inspection*> wanted_;  // In order of start.
  std::vector<int64_t> reach_ns_;    // The latest end so far in that order.
  absl::flat_hash_map<std::pair<const Inspection*, uint32_t>, SelfTime> self_times_;
};

}  // namespace

absl::Status Inspect(std::span<const Source> sources, const Profile& profile,
                     std::deque<Inspection>& plan) {
  std::vector<std::vector<Inspection*>> by_capture(sources.size());
  for (Inspection& inspection : plan) by_capture[inspection.period.capture].push_back(&inspection);
  for (uint32_t capture = 0; capture < sources.size(); ++capture) {
    if (by_capture[capture].empty()) continue;
    Inspector inspector(profile.costs, profile.captures[capture].devices.size(),
                        sources[capture].step_spans.get(), std::move(by_capture[capture]));
    RETURN_IF_ERROR(profile.span_log.Replay(
        capture, [&](int64_t from_ns, int64_t to_ns) { return inspector.Wants(from_ns, to_ns); },
        [&](const Span& span) { inspector.OnSpan(span); },
        [&](const ThreadSpan& span) { inspector.OnThreadSpan(span); }));
    inspector.Finish();
  }
  return absl::OkStatus();
}

}  // namespace aclprof::report
