// Counts the memory that each growing part of the library holds. collector/memory_budget.h says
// how much each may have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

namespace aclprof {

// In order of their claim on the limit.
enum class MemoryUse : uint8_t {
  kThreads,
  kDictionary,
  kAnalysis,
  kDescriptions,
  kWriting,
  kBacklog,
  kStatistics,
  kCounters,
  kFlight,
};
inline constexpr size_t kMemoryUses = static_cast<size_t>(MemoryUse::kFlight) + 1;

size_t MemoryInUse(MemoryUse use);

// Counts some bytes for as long as it exists.
class MemoryCharge {
 public:
  explicit MemoryCharge(MemoryUse use, size_t bytes = 0) : use_(use) { Set(bytes); }
  MemoryCharge(MemoryCharge&& other) noexcept
      : use_(other.use_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~MemoryCharge() { Set(0); }

  size_t bytes() const { return bytes_; }
  void Set(size_t bytes);
  void Add(size_t bytes) { Set(bytes_ + bytes); }

 private:
  MemoryUse use_;
  size_t bytes_ = 0;
};

// In a host, room that a burst needed is given back once it is over. The command has no host, and
// every chunk that it reads is a burst, so it keeps the room. Set it before there are threads.
inline constinit bool g_keeps_spare_room = false;

void* AllocateCounted(MemoryUse use, size_t bytes);
void FreeCounted(MemoryUse use, void* block, size_t bytes) noexcept;

// NOLINTBEGIN(readability-identifier-naming,bugprone-sizeof-expression): the standard's names.
template <typename T, MemoryUse kUse>
struct CountingAllocator {
  using value_type = T;
  template <typename U>
  struct rebind {
    using other = CountingAllocator<U, kUse>;
  };

  CountingAllocator() = default;
  template <typename U>
  CountingAllocator(const CountingAllocator<U, kUse>&) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateCounted(kUse, count * sizeof(T))); }
  void deallocate(T* block, size_t count) { FreeCounted(kUse, block, count * sizeof(T)); }
  bool operator==(const CountingAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming,bugprone-sizeof-expression)

template <typename T, MemoryUse kUse = MemoryUse::kAnalysis>
using CountedVector = std::vector<T, CountingAllocator<T, kUse>>;

// Code that runs in the host uses these two. One of Abseil's tables that fails to grow is left
// corrupt, and crashes in its destructor.
template <typename Key, typename Value, MemoryUse kUse = MemoryUse::kAnalysis>
using CountedMap = std::unordered_map<Key, Value, absl::Hash<Key>, std::equal_to<>,
                                      CountingAllocator<std::pair<const Key, Value>, kUse>>;
template <typename Key, MemoryUse kUse = MemoryUse::kAnalysis>
using CountedSet =
    std::unordered_set<Key, absl::Hash<Key>, std::equal_to<>, CountingAllocator<Key, kUse>>;

}  // namespace aclprof
