#pragma once

#include <cstdint>

#include "analysis/events.h"
#include "analysis/steps/step_spans.h"
#include "export/exporter.h"
#include "report/costs.h"

namespace aclprof::report {

// A stretch of time that was spent on one cost.
struct Span {
  CostId cost;
  uint32_t device;  // kNoDevice on the host.
  uint32_t lane;    // A task's stream, or a thread. While a device waits, the one that launches.
  int64_t start_ns;
  int64_t end_ns;

  double ns() const { return static_cast<double>(ElapsedNs(start_ns, end_ns)); }
};

// The part of it that the steps cover. Without `steps`, all of it.
inline double NsWithin(const StepSpans* steps, const Span& span) {
  if (steps == nullptr) return span.ns();
  double ns = 0;
  steps->ForEachPart(span.device, span.start_ns, span.end_ns, [&](int64_t from_ns, int64_t to_ns) {
    ns += static_cast<double>(ElapsedNs(from_ns, to_ns));
  });
  return ns;
}

class SpanSink {
 public:
  virtual ~SpanSink() = default;
  virtual void OnSpan(const Span& span) = 0;
};

}  // namespace aclprof::report
