#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "analysis/events.h"

namespace aclprof {

// The times that some steps cover, on each device and on any.
class StepSpans {
 public:
  void Add(const Step& step) {
    spans_[kNoDevice].emplace_back(step.start_ns, step.end_ns);
    if (step.device != kNoDevice) spans_[step.device].emplace_back(step.start_ns, step.end_ns);
  }

  // After the last Add.
  void Seal() {
    for (auto& [device, spans] : spans_) {
      std::ranges::sort(spans);
      size_t kept = 0;
      for (const Span& span : spans) {
        if (kept == 0 || span.first > spans[kept - 1].second) spans[kept++] = span;
        spans[kept - 1].second = std::max(spans[kept - 1].second, span.second);
      }
      spans.resize(kept);
    }
  }

  // Calls `visit` with the start and the end of each part of these times that is covered. A device
  // that worked for no step has those of any.
  template <typename Visit>
  void ForEachPart(uint32_t device, int64_t start_ns, int64_t end_ns, Visit visit) const {
    if (spans_.empty()) return;
    const std::vector<Span>& spans = spans_.at(spans_.contains(device) ? device : kNoDevice);
    for (auto span = std::ranges::lower_bound(spans, start_ns, {}, &Span::second);
         span != spans.end() && span->first <= end_ns; ++span) {
      const int64_t from_ns = std::max(start_ns, span->first);
      const int64_t to_ns = std::min(end_ns, span->second);
      if (from_ns < to_ns || start_ns == end_ns) visit(from_ns, to_ns);
    }
  }

  bool Overlaps(int64_t start_ns, int64_t end_ns) const {
    if (spans_.empty()) return false;
    const std::vector<Span>& spans = spans_.at(kNoDevice);
    const int64_t touch_ns = start_ns < end_ns ? 1 : 0;  // Only an instant counts on an edge.
    const auto span = std::ranges::lower_bound(spans, start_ns + touch_ns, {}, &Span::second);
    return span != spans.end() && span->first <= end_ns - touch_ns;
  }

 private:
  using Span = std::pair<int64_t, int64_t>;

  std::map<uint32_t, std::vector<Span>> spans_;
};

}  // namespace aclprof
