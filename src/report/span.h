#pragma once

#include <cstdint>

#include "analysis/events.h"
#include "export/exporter.h"
#include "report/costs.h"

namespace aclprof::report {

// A stretch of time that was spent on one cost.
struct Span {
  CostId cost;
  uint32_t device;  // kNoDevice on the host.
  uint32_t lane;    // A task's stream, or a thread.
  int64_t start_ns;
  int64_t end_ns;

  double ns() const { return static_cast<double>(ElapsedNs(start_ns, end_ns)); }
};

class SpanSink {
 public:
  virtual ~SpanSink() = default;
  virtual void OnSpan(const Span& span) = 0;
};

}  // namespace aclprof::report
