#pragma once

#include <array>
#include <optional>

#include "analysis/events.h"

namespace aclprof {

// Splits one device's time into the lanes of the overlap analysis.
class Overlap {
 public:
  using Lane = OverlapInterval::Lane;

  Overlap(uint32_t device, EventSink& sink) : device_(device), sink_(sink) {}

  // `lane` is kComputing or kCommunication. In order of start.
  void Add(Lane lane, int64_t start_ns, int64_t end_ns);
  void Finish();

 private:
  // Decides the time up to `ns`, in which nothing more can start.
  void SweepTo(int64_t ns);
  void Extend(Lane lane, int64_t start_ns, int64_t end_ns);

  uint32_t device_;
  EventSink& sink_;
  std::optional<int64_t> swept_ns_;
  int64_t computing_until_ns_ = 0;
  int64_t communicating_until_ns_ = 0;
  std::array<std::optional<OverlapInterval>, 4> growing_;  // By lane.
};

}  // namespace aclprof
