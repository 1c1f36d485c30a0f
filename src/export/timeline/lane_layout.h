#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace aclprof {

// Viewers drop or mangle a slice that partly overlaps another in its lane. This finds each slice
// a lane in which it does not. Any order is safe; few lanes are needed if slices come in
// order of start without nesting, or in order of end.
class LaneLayout {
 public:
  // Beyond so many lanes, slices overlap in the last.
  static constexpr size_t kMaxLanes = 1 << 14;

  struct Span {
    int64_t start_ns;
    int64_t end_ns;
  };

  // The slice must fit both as it is and as a viewer that rounds times will see it.
  size_t Place(Span exact, Span viewed);

 private:
  // The outermost slices of a lane, in order.
  class Outline {
   public:
    bool Admits(Span span) const;
    void Add(Span span);

   private:
    using Spans = std::deque<Span>;
    std::pair<Spans::const_iterator, Spans::const_iterator> Overlapping(Span span) const;
    Spans spans_;
  };
  struct Lane {
    Outline exact;
    Outline viewed;
  };

  std::vector<Lane> lanes_;
  size_t turn_ = 0;  // The last of the later lanes that was tried.
};

}  // namespace aclprof
