#include "base/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "base/fork.h"

namespace aclprof {
namespace {

constexpr size_t kMallocOverhead = 16;
// These are mapped. The host's allocator would keep them resident once freed, and glibc's would
// then raise the size from which it maps the host's own blocks. A sanitizer must see every block.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kLargeBlockBytes = SIZE_MAX;
#else
constexpr size_t kLargeBlockBytes = 256 << 10;
#endif

// Relaxed: bare counts. Signed, because a child can free what it no longer counts.
constinit std::array<std::atomic<int64_t>, kMemoryUses> g_bytes_in_use{};

void Count(MemoryUse use, int64_t bytes) {
  g_bytes_in_use[static_cast<size_t>(use)].fetch_add(bytes, std::memory_order_relaxed);
}

// A child abandons these parts, so they must not shrink the ones that it makes for itself.
const ResetInChild kForgetChargesInChild([] {
  using enum MemoryUse;
  for (const MemoryUse use : {kThreads, kAnalysis, kWriting, kBacklog, kStatistics, kFlight}) {
    g_bytes_in_use[static_cast<size_t>(use)].store(0, std::memory_order_relaxed);
  }
});

}  // namespace

size_t MemoryInUse(MemoryUse use) {
  return std::max<int64_t>(g_bytes_in_use[static_cast<size_t>(use)].load(std::memory_order_relaxed),
                           0);
}

void MemoryCharge::Set(size_t bytes) {
  if (bytes != bytes_) Count(use_, static_cast<int64_t>(bytes - std::exchange(bytes_, bytes)));
}

void* AllocateCounted(MemoryUse use, size_t bytes) {
  void* block = bytes < kLargeBlockBytes ? ::operator new(bytes)
                                         : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  Count(use, static_cast<int64_t>(bytes + kMallocOverhead));
  return block;
}

void FreeCounted(MemoryUse use, void* block, size_t bytes) noexcept {
  if (bytes < kLargeBlockBytes) {
    ::operator delete(block);
  } else {
    munmap(block, bytes);
  }
  Count(use, -static_cast<int64_t>(bytes + kMallocOverhead));
}

}  // namespace aclprof
