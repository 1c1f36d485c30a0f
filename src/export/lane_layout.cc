#include "export/lane_layout.h"

#include <algorithm>

namespace aclprof {
namespace {

// Older slices of a lane are remembered as one, which at worst costs another lane.
constexpr size_t kRememberedSpans = 8192;

}  // namespace

size_t LaneLayout::Place(int64_t start_ns, int64_t end_ns) {
  for (size_t lane = 0; lane < kMaxLanes; ++lane) {
    if (lane == lanes_.size()) lanes_.emplace_back();
    if (TryAdd(lanes_[lane], {start_ns, end_ns})) return lane;
  }
  return kMaxLanes - 1;
}

bool LaneLayout::TryAdd(Lane& lane, Span span) {
  if (lane.empty() || lane.back().end_ns <= span.start_ns) {
    lane.push_back(span);
  } else {
    const auto first = std::partition_point(
        lane.begin(), lane.end(), [&](const Span& old) { return old.end_ns <= span.start_ns; });
    const auto last = std::partition_point(
        first, lane.end(), [&](const Span& old) { return old.start_ns < span.end_ns; });
    if (first != last &&
        (first->start_ns < span.start_ns || std::prev(last)->end_ns > span.end_ns)) {
      return false;
    }
    lane.insert(lane.erase(first, last), span);
  }
  if (lane.size() > kRememberedSpans) {
    lane[1].start_ns = lane[0].start_ns;
    lane.pop_front();
  }
  return true;
}

}  // namespace aclprof
