#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>

#include "absl/base/optimization.h"
#include "collector/page_pool.h"

namespace aclprof {

// The producer's end of one ring. For one thread at a time.
//
// A write begins with a call that finds room, and ends with Write(). The collector can take the
// page of a writer that is not in between, so that idle threads hold no memory.
class RingWriter {
 public:
  // The end of each page is kept for pops, so that a range that was recorded also gets its end.
  static constexpr uint32_t kPopReserve = 128 * sizeof(Stamp);
  static constexpr uint32_t kMaxRecord = sizeof(rings::Page::records) - kPopReserve;

  enum class Room : uint8_t { kThere, kOnNewPage, kFull, kClosed };

  static constexpr uint32_t kDeviceThread = 0;

  explicit RingWriter(uint32_t thread) : thread_(thread) {}
  RingWriter(const RingWriter&) = delete;
  ~RingWriter();

  bool Fits(const PagePool* pool, uint32_t bytes) {
    return Enter(pool, used_ + bytes <= kMaxRecord);
  }
  bool FitsPop(const PagePool* pool) {
    return Enter(pool, used_ <= kMaxRecord + kPopReserve - sizeof(Stamp));
  }

  // Follows `gate` to its pool, and turns to a new page unless `bytes` fit.
  Room MakeRoom(const PoolGate& gate, uint32_t bytes);

  // After kFull.
  void CountLoss(Loss cause, uint64_t count) { pool_->CountLoss(cause, count); }
  const PagePool* pool() const { return pool_.get(); }

  // These need room.

  void Write(const Stamp& stamp) {
    rings::Page* page = page_.load(std::memory_order_relaxed);
    const uint32_t used = used_;
    uint8_t* to = page->records + used;
    if (stamp.kind != StampKind::kPop) Claim(to + kClaimAhead);  // Its push has done so.
    Store(to, stamp);
    Commit(page, used + sizeof(stamp));
    Leave();
  }

  void Write(rings::Head head, const void* body) {
    WritePart(head, body);
    Leave();
  }

  // Another write must follow.
  void WritePart(rings::Head head, const void* body) {
    rings::Page* page = page_.load(std::memory_order_relaxed);
    const uint32_t used = used_;
    Store(page->records + used, head);
    Copy(page->records + used + sizeof(head), static_cast<const uint8_t*>(body), head.bytes);
    Commit(page, used + rings::RecordSize(head.bytes));
  }

  // For the collector, after it has read the open pages. If many are lent, it asks the writers of
  // idle ones for them, and seals those that it asked for earlier. Returns whether it is in a
  // hurry.
  static bool ReclaimIdlePages(PagePool& pool, std::span<PagePool::OpenPage> pages, int64_t now_ns);

 private:
  friend struct InlineLayout;

  static constexpr uintptr_t kNoPool = 1;  // Not 0, which is what a closed gate holds.

  bool Enter(const PagePool* pool, bool has_room) {
    writing_.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(
        std::memory_order_seq_cst);  // ReclaimIdlePages says why this is enough.
    if (ABSL_PREDICT_TRUE(reinterpret_cast<uintptr_t>(pool) ==
                          usable_.load(std::memory_order_relaxed)) &&
        ABSL_PREDICT_TRUE(has_room)) {
      return true;
    }
    Leave();
    return false;
  }

  // This release pairs with the acquire in ReclaimIdlePages: the page's records are then complete.
  void Leave() { writing_.store(false, std::memory_order_release); }

  static constexpr size_t kClaimAhead = 1024;

  // The collector's core was the last to read this page, and taking a line back from it is slower
  // than several events. Any address will do, even one past the page.
  static void Claim(const void* line) {
#if defined(__x86_64__)
    asm("prefetchw (%0)" : : "r"(line));  // The builtin gives a mere read without -mprfchw.
#else
    __builtin_prefetch(line, 1);
#endif
  }

  // By hand, since for a record this short a call to memcpy costs more than the copy.
  static void Copy(uint8_t* to, const uint8_t* from, size_t bytes) {
    constexpr size_t kBlock = 32;
    const auto copy_block = [&](size_t at) {
      Claim(to + at + kClaimAhead);
      std::memcpy(to + at, from + at, kBlock);
    };
    if (bytes < kBlock) [[unlikely]] {
      std::memcpy(to, from, bytes);
      return;
    }
    for (size_t at = 0; at < bytes - kBlock; at += kBlock) copy_block(at);
    copy_block(bytes - kBlock);
  }

  // Invariant: the bytes below `committed` are whole records, and never change while the page is
  // lent. This release pairs with the acquire load in PagePool::UpdateOpenPages().
  void Commit(rings::Page* page, uint32_t used) {
    used_ = used;
    std::atomic_ref(page->header.committed).store(used, std::memory_order_release);
  }

  void Seal();

  // The address of the pool, while there is a page that the collector has not asked for.
  std::atomic<uintptr_t> usable_ = kNoPool;
  std::atomic<rings::Page*> page_ = nullptr;  // Whoever takes it from here seals it.
  uint32_t used_ = 0;
  std::atomic<bool> writing_ = false;
  PoolRef pool_;
  const uint32_t thread_;
};

}  // namespace aclprof
