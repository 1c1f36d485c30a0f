// Shares ACLPROF_MEMORY_LIMIT among the parts of the library. Each part has a largest share, and
// gets less when the parts before it in MemoryUse need the room. The rings come last.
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
