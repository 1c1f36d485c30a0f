#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace aclprof {

// Viewers drop or mangle a slice that partly overlaps another in its lane. This finds each slice
// the first lane in which it does not. Any order is safe; few lanes are needed if slices come in
// order of start without nesting, or in order of end.
class LaneLayout {
 public:
  // Beyond so many lanes, slices overlap in the last.
  static constexpr size_t kMaxLanes = 1 << 14;

  size_t Place(int64_t start_ns, int64_t end_ns);

 private:
  struct Span {
    int64_t start_ns;
    int64_t end_ns;
  };
  using Lane = std::deque<Span>;  // Its outermost slices, in order.

  static bool TryAdd(Lane& lane, Span span);

  std::vector<Lane> lanes_;
};

}  // namespace aclprof
