#include "report/inspect.h"

#include <algorithm>

#include "base/status_macros.h"
#include "report/accountant.h"

namespace aclprof::report {
namespace {

class Inspector final : public Accountant {
 public:
  Inspector(Costs& costs, size_t devices, std::vector<Inspection*> wanted, size_t max_spans)
      : Accountant(costs), devices_(devices), wanted_(std::move(wanted)), max_spans_(max_spans) {
    std::sort(wanted_.begin(), wanted_.end(), [](const Inspection* a, const Inspection* b) {
      return a->period.start_ns < b->period.start_ns;
    });
    int64_t reach_ns = INT64_MIN;
    for (const Inspection* inspection : wanted_) {
      reach_ns_.push_back(reach_ns = std::max(reach_ns, inspection->period.end_ns));
    }
    Cover(wanted_.front()->period.start_ns, reach_ns);
  }

  void OnSpan(const Span& span) override {
    size_t i =
        std::lower_bound(reach_ns_.begin(), reach_ns_.end(), span.start_ns) - reach_ns_.begin();
    for (; i < wanted_.size() && wanted_[i]->period.start_ns <= span.end_ns; ++i) {
      Add(span, *wanted_[i]);
    }
  }

  void OnFinish(const LossCounts& losses) override {
    Accountant::OnFinish(losses);
    for (Inspection* inspection : wanted_) KeepLongest(*inspection);
  }

 private:
  void Add(const Span& span, Inspection& to) const {
    const Period& period = to.period;
    const bool everywhere = period.device == kNoDevice;
    if (!everywhere && span.device != kNoDevice && span.device != period.device) return;
    const Period shared{.start_ns = std::max(span.start_ns, period.start_ns),
                        .end_ns = std::min(span.end_ns, period.end_ns)};
    if (shared.ns() < std::min(span.ns(), 1.0)) return;

    const CostKind kind = costs_[span.cost].kind;
    if (kind == CostKind::kOperator || kind >= CostKind::kExposed) {
      to.parts[span.cost] +=
          shared.ns() / static_cast<double>(everywhere && devices_ != 0 ? devices_ : 1);
    } else if (kind == CostKind::kRange && devices_ == 0 && shared.ns() < period.ns()) {
      to.parts[span.cost] += shared.ns();
    }
    if (max_spans_ == 0) return;
    to.spans.push_back(span);
    if (to.spans.size() >= 2 * max_spans_) KeepLongest(to);
  }

  void KeepLongest(Inspection& inspection) const {
    std::vector<Span>& spans = inspection.spans;
    if (spans.size() <= max_spans_) return;
    std::nth_element(spans.begin(), spans.begin() + max_spans_, spans.end(),
                     [](const Span& a, const Span& b) { return a.ns() > b.ns(); });
    inspection.spans_left_out += spans.size() - max_spans_;
    spans.resize(max_spans_);
  }

  size_t devices_;
  std::vector<Inspection*> wanted_;  // In order of start.
  std::vector<int64_t> reach_ns_;    // The latest end so far in that order.
  size_t max_spans_;
};

}  // namespace

absl::StatusOr<std::vector<Inspection>> Inspect(std::span<const Source> sources, Profile& profile,
                                                std::span<const Period> periods, size_t max_spans) {
  std::vector<Inspection> inspections;
  inspections.reserve(periods.size());
  std::map<uint32_t, std::vector<Inspection*>> by_capture;
  for (const Period& period : periods) {
    by_capture[period.capture].push_back(&inspections.emplace_back(Inspection{period}));
  }
  for (const auto& [capture, wanted] : by_capture) {
    Inspector inspector(profile.costs, profile.captures[capture].devices.size(), wanted, max_spans);
    RETURN_IF_ERROR(sources[capture].replay(inspector));
  }
  return inspections;
}

}  // namespace aclprof::report
