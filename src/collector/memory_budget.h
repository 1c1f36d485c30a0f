// Shares ACLPROF_MEMORY_LIMIT among the parts of the library. Each part has a largest share, and
// gets less when the parts before it in MemoryUse need the room. The rings come last.
//
// A part that is full gives way:
// - New names count as names_dropped. Names are kept for good, since CANN reports each only once. A
//   graph is forgotten once it is gone, or if nothing recorded then, when its ids are used again.
// - The live analysis starts over after 250 ms, and counts live_restarts. A graph's reports all
//   come before its tasks, so a very large one can take it past its share for a moment.
// - Subscribers keep only the latest shapes and counters, and new records count as
//   subscription_records.
// - The lightest rows of the statistics join the overflow row, and the flight recorder's oldest
//   records go.
// - The rings drop new records and count them. Their last sixteenth is kept for the device. On
//   hosts with pages of 64 KiB, they give memory back only when recording stops.
#pragma once

#include <cstddef>
#include <new>

#include "base/memory.h"

namespace aclprof {

inline constexpr size_t kDefaultMemoryLimit = 64 << 20;

// `flight_bytes` replaces the flight recorder's largest share, unless it is 0.
void SetMemoryLimit(size_t bytes, size_t flight_bytes);

// How much this part may hold now.
size_t MemoryAllowance(MemoryUse use);
// The share of their pages that the rings may use now, from a quarter to all.
double RingAllowance();

// Thrown by a part that can get back within its allowance only by starting over.
struct OverMemoryLimit : std::bad_alloc {
  const char* what() const noexcept override { return "it needs more than ACLPROF_MEMORY_LIMIT"; }
};

}  // namespace aclprof
