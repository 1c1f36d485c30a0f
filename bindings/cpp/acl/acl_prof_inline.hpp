// The inside of aclprofx::Range. Include acl_prof.hpp instead.
//
// A range with a constant name writes its two records into the thread's ring by itself, without a
// call. The structs here mirror the library's own, and have a version. A library that has another
// layout refuses this version, and every range then takes the calls.
#ifndef ACLPROF_ACL_PROF_INLINE_HPP_
#define ACLPROF_ACL_PROF_INLINE_HPP_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "acl/acl_prof_ext.h"

namespace aclprofx::detail {
inline namespace layout1 {

inline constexpr uint32_t kLayoutVersion = 1;

struct Page {
  uint32_t committed;
  uint8_t rest_of_header[60];
  uint8_t records[32768 - 64];
};

struct Ring {
  static constexpr uint32_t kStampBytes = 16;
  static constexpr uint32_t kPopReserve = 2048;  // The end of each page is kept for pops.
  static constexpr uint64_t kPush = 1, kPop = 2;

  uintptr_t usable;  // The pool, while the page may be written.
  Page* page;
  uint32_t used;
  bool writing;
  uint64_t rest_of_writer[2];
  uint32_t depth;
  uint32_t unrecorded_depth;
  uint32_t label_count;
  uint32_t session;
  uint64_t labels[512];  // A key's high 48 bits, and then its label's number in the page.
};

struct Slot {
  static constexpr int kBits = 12;

  uintptr_t thread;
  Ring* ring;
};

// All null until it is initialised, or if the version is refused.
inline const aclprofxRings kRings = [] {
  aclprofxRings rings{sizeof(rings), nullptr, nullptr, nullptr};
  aclprofxGetRings(kLayoutVersion, &rings);
  return rings;
}();

// For a literal, the compiler works all of this out.
template <size_t kBytes, size_t... kWords>
[[gnu::always_inline]] inline uint64_t KeyOf(const char (&name)[kBytes],
                                             std::index_sequence<kWords...>) {
  uint64_t key = kBytes;
  const auto mix = [&](size_t at) __attribute__((always_inline)) {
    uint64_t word = 0;
    std::memcpy(&word, name + at, kBytes - at < 8 ? kBytes - at : 8);
    key = (key ^ word ^ 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9;
    key = (key ^ key >> 32) * 0x94D049BB133111EB;
    key ^= key >> 29;
  };
  (mix(8 * kWords), ...);
  return key;
}

[[gnu::always_inline]] inline Ring* OwnRing() {
  if (kRings.slots == nullptr) return nullptr;
  uintptr_t thread = 0;
  // Volatile, since a coroutine can change threads between a push and its pop.
#if defined(__x86_64__)
  __asm__ volatile("mov %%fs:0, %0" : "=r"(thread));
#else
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(thread));
#endif
  const uint32_t index = static_cast<uint32_t>(thread) * 0x9E3779B1U >> (32 - Slot::kBits);
  const Slot& slot = static_cast<const Slot*>(kRings.slots)[index];
  // Relaxed: only this thread ever stores its own pointer there.
  if (__builtin_expect(__atomic_load_n(&slot.thread, __ATOMIC_RELAXED) != thread, 0))
    return nullptr;
  if (slot.ring == nullptr) __builtin_unreachable();
  return slot.ring;
}

// The orderings are those of the library's RingWriter, which explains them.
[[gnu::always_inline]] inline bool TryWrite(Ring& ring, uint64_t first_word, uint32_t reserve) {
  const uint32_t used = ring.used;
  __atomic_store_n(&ring.writing, true, __ATOMIC_RELAXED);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  const bool fits = __atomic_load_n(kRings.pool, __ATOMIC_RELAXED) ==
                        __atomic_load_n(&ring.usable, __ATOMIC_RELAXED) &&
                    used <= sizeof(Page::records) - reserve - Ring::kStampBytes;
  if (__builtin_expect(fits, 1)) {
    Page* page = __atomic_load_n(&ring.page, __ATOMIC_RELAXED);
    uint8_t* to = page->records + used;
    uint64_t ticks = 0;
#if defined(__x86_64__)
    if (reserve != 0) __asm__("prefetchw 1024(%0)" : : "r"(to));
    ticks = __builtin_ia32_rdtsc();
#else
    if (reserve != 0) __asm__("prfm pstl1keep, [%0, 1024]" : : "r"(to));
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    std::memcpy(to, &first_word, 8);
    std::memcpy(to + 8, &ticks, 8);
    ring.used = used + Ring::kStampBytes;
    // This release pairs with the collector's acquire, which then sees the whole record.
    __atomic_store_n(&page->committed, used + Ring::kStampBytes, __ATOMIC_RELEASE);
  }
  // This one pairs with the acquire by which the collector takes an idle thread's page.
  __atomic_store_n(&ring.writing, false, __ATOMIC_RELEASE);
  return fits;
}

[[gnu::always_inline]] inline bool TryPush(uint64_t key) {
  Ring* ring = OwnRing();
  if (__builtin_expect(ring == nullptr, 0)) return false;
  const uint64_t label = ring->labels[key % 512] ^ (key & ~uint64_t{0xFFFF});
  // Relaxed: the session's number publishes nothing.
  const uint64_t session = __atomic_load_n(kRings.session, __ATOMIC_RELAXED) >> 32;
  const uint32_t depth = ring->depth + 1;
  if (__builtin_expect(label > 0xFFFF || ring->session != session, 0) ||
      !TryWrite(*ring, Ring::kPush | label << 16 | uint64_t{depth & 0xFFFF} << 32,
                Ring::kPopReserve)) {
    return false;
  }
  ring->depth = depth;
  return true;
}

[[gnu::always_inline]] inline bool TryPop() {
  Ring* ring = OwnRing();
  if (__builtin_expect(ring == nullptr, 0)) return false;
  const uint32_t depth = ring->depth;
  if (__builtin_expect(depth == ring->unrecorded_depth, 0) ||
      !TryWrite(*ring, Ring::kPop | uint64_t{depth & 0xFFFF} << 32, 0)) {
    return false;
  }
  ring->depth = depth - 1;
  return true;
}

template <size_t kBytes>
[[gnu::always_inline]] inline bool PushConstant(const char (&name)[kBytes]) {
  const uint64_t key = KeyOf(name, std::make_index_sequence<(kBytes + 7) / 8>());
  return __builtin_expect(TryPush(key), 1) || aclprofxPushWithKey(name, kBytes, key) == ACL_SUCCESS;
}

}  // namespace layout1
}  // namespace aclprofx::detail

#endif  // ACLPROF_ACL_PROF_INLINE_HPP_
