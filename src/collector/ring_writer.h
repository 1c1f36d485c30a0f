#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>

#include "absl/base/optimization.h"
#include "collector/page_pool.h"

namespace aclprof {

// The producer's end of one ring. For one thread at a time.
class RingWriter {
 public:
  // The end of each page is kept for pops, so that a range that was recorded also gets its end.
  static constexpr uint32_t kPopReserve = 128 * sizeof(Stamp);
  static constexpr uint32_t kMaxRecord = sizeof(rings::Page::records) - kPopReserve;

  enum class Room : uint8_t { kThere, kOnNewPage, kFull, kClosed };

  explicit RingWriter(uint32_t thread) : thread_(thread) {}
  RingWriter(const RingWriter&) = delete;
  ~RingWriter() { Seal(); }

  // A ring without a page looks full, so these need no other test.
  bool Fits(const PagePool* pool, uint32_t bytes) const {
    return ABSL_PREDICT_TRUE(pool == pool_.get()) && ABSL_PREDICT_TRUE(used_ + bytes <= kMaxRecord);
  }
  bool FitsPop(const PagePool* pool) const {
    return ABSL_PREDICT_TRUE(pool == pool_.get()) &&
           ABSL_PREDICT_TRUE(used_ <= kMaxRecord + kPopReserve - sizeof(Stamp));
  }

  // Follows `gate` to its pool, and turns to a new page unless `bytes` fit.
  Room MakeRoom(const PoolGate& gate, uint32_t bytes);

  // After kFull.
  void CountLoss(Loss cause, uint64_t count) { pool_->CountLoss(cause, count); }
  const PagePool* pool() const { return pool_.get(); }

  // These need room.

  void Write(const Stamp& stamp) {
    rings::Page* page = page_;
    const uint32_t used = used_;
    uint8_t* to = page->records + used;
    if (stamp.kind != StampKind::kPop) Claim(to + kClaimAhead);  // Its push has done so.
    Store(to, stamp);
    Commit(page, used + sizeof(stamp));
  }

  void Write(rings::Head head, const void* body) {
    rings::Page* page = page_;
    const uint32_t used = used_;
    Store(page->records + used, head);
    Copy(page->records + used + sizeof(head), static_cast<const uint8_t*>(body), head.bytes);
    Commit(page, used + rings::RecordSize(head.bytes));
  }

 private:
  static constexpr uint32_t kNoPage = sizeof(rings::Page);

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
  // lent. This release pairs with the acquire load in Collector::Snapshot().
  void Commit(rings::Page* page, uint32_t used) {
    used_ = used;
    std::atomic_ref(page->header.committed).store(used, std::memory_order_release);
  }

  void Seal();

  PoolRef pool_;
  rings::Page* page_ = nullptr;
  uint32_t used_ = kNoPage;
  const uint32_t thread_;
};

}  // namespace aclprof
