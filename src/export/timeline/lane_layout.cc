#include "export/timeline/lane_layout.h"

#include <algorithm>

namespace aclprof {
namespace {

// Older slices of a lane are remembered as one, which at worst costs another lane.
constexpr size_t kRememberedSpans = 4096;
// A slice tries this many first lanes, and as many of the rest in turn. Trying all would take a
// server with thousands of requests in flight that many times longer.
constexpr size_t kLanesTried = 32;

}  // namespace

size_t LaneLayout::Place(Span exact, Span viewed) {
  if (exact.start_ns == exact.end_ns) return 0;
  const auto fits = [&](size_t index) {
    Lane& lane = lanes_[index];
    if (!lane.exact.Admits(exact) || !lane.viewed.Admits(viewed)) return false;
    lane.exact.Add(exact);
    lane.viewed.Add(viewed);
    return true;
  };
  for (size_t index = 0; index < std::min(lanes_.size(), kLanesTried); ++index) {
    if (fits(index)) return index;
  }
  for (size_t tried = 0; tried < kLanesTried && kLanesTried + tried < lanes_.size(); ++tried) {
    turn_ = turn_ + 1 < lanes_.size() ? std::max(turn_ + 1, kLanesTried) : kLanesTried;
    if (fits(turn_)) return turn_;
  }
  if (lanes_.size() < kMaxLanes) {
    lanes_.emplace_back();
    fits(lanes_.size() - 1);
  }
  return lanes_.size() - 1;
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
  const auto is_before = [&](const Span& old) { return old.end_ns <= span.start_ns; };
  auto from = spans_.end() - std::min<ptrdiff_t>(std::ssize(spans_), 4);  // It is mostly recent.
  if (!is_before(*from)) from = spans_.begin();
  const auto first = std::partition_point(from, spans_.end(), is_before);
  return {first, std::partition_point(first, spans_.end(),
                                      [&](const Span& old) { return old.start_ns < span.end_ns; })};
}

}  // namespace aclprof
