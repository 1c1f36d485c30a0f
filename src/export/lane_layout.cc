#include "export/lane_layout.h"

#include <algorithm>

namespace aclprof {
namespace {

// Older slices of a lane are remembered as one, which at worst costs another lane.
constexpr size_t kRememberedSpans = 4096;

}  // namespace

size_t LaneLayout::Place(Span exact, Span viewed) {
  if (exact.start_ns == exact.end_ns) return 0;
  for (size_t index = 0; index < kMaxLanes; ++index) {
    Lane& lane = index < lanes_.size() ? lanes_[index] : lanes_.emplace_back();
    if (!lane.exact.Admits(exact) || !lane.viewed.Admits(viewed)) continue;
    lane.exact.Add(exact);
    lane.viewed.Add(viewed);
    return index;
  }
  return kMaxLanes - 1;
}

bool LaneLayout::Outline::Admits(Span span) const {
  const auto [first, last] = Overlapping(span);
  return first == last ||
         (first->start_ns >= span.start_ns && std::prev(last)->end_ns <= span.end_ns);
}

void LaneLayout::Outline::Add(Span span) {
  const auto [first, last] = Overlapping(span);
  spans_.insert(spans_.erase(first, last), span);
  if (spans_.size() > kRememberedSpans) {
    spans_[1].start_ns = spans_[0].start_ns;
    spans_.pop_front();
  }
}

auto LaneLayout::Outline::Overlapping(Span span) const
    -> std::pair<Spans::const_iterator, Spans::const_iterator> {
  if (spans_.empty() || spans_.back().end_ns <= span.start_ns) return {spans_.end(), spans_.end()};
  const auto first = std::partition_point(
      spans_.begin(), spans_.end(), [&](const Span& old) { return old.end_ns <= span.start_ns; });
  return {first, std::partition_point(first, spans_.end(),
                                      [&](const Span& old) { return old.start_ns < span.end_ns; })};
}

}  // namespace aclprof
