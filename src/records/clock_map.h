#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "records/record_sink.h"

namespace aclprof {

// Turns one clock's ticks into host time, from anchors that arrive as the run goes on.
//
// The map is piecewise linear, continuous and increasing, and a new anchor changes it only beyond
// the ticks that it has mapped so far. So times already given out stay true, and order is kept.
// Like NTP, it slews towards the anchors instead of jumping to them. With one anchor it is the line
// through it at the nominal frequency.
class ClockMap {
 public:
  // Ignores an anchor that is not later than the last.
  void Add(const ClockAnchor& anchor);

  bool empty() const { return pieces_.empty(); }

  // Without an anchor, ticks count as nanoseconds.
  int64_t ToHostNs(uint64_t ticks) const {
    furthest_ = std::max(furthest_, ticks);
    // Unsigned, so that a garbage tick count wraps instead of overflowing.
    if (ticks - recent_.ticks >= recent_length_) [[unlikely]]
      return Seek(ticks);
    return recent_.At(ticks);
  }

 private:
  struct Piece {
    static constexpr int kShift = 48;
    uint64_t ticks = 0;
    int64_t host_ns = 0;
    uint64_t slope = uint64_t{1} << kShift;  // Nanoseconds per tick, in fixed point.

    int64_t At(uint64_t at) const {
      const __int128 scaled = __int128{static_cast<int64_t>(at - ticks)} * slope;
      return static_cast<int64_t>(host_ns + ((scaled + (__int128{1} << (kShift - 1))) >> kShift));
    }
  };

  int64_t Seek(uint64_t ticks) const;

  std::deque<ClockAnchor> anchors_;  // The latest few, for the clock's true rate.
  std::deque<Piece> pieces_;
  mutable uint64_t furthest_ = 0;  // The highest tick count mapped.
  // The piece used last, and how many ticks it covers.
  mutable Piece recent_;
  mutable uint64_t recent_length_ = 0;
};

}  // namespace aclprof
