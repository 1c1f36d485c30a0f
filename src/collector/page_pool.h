#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "capture/rings.h"
#include "capture/shared_rings.h"

namespace aclprof {

class PoolRef;
class RingWriter;
class Ticker;

// The pages that all threads' rings are made of. One busy thread can use nearly all of them, and an
// idle one gives its page back, so the memory limit holds for any number of threads.
//
//   free --Borrow()--> lent to a thread --sealed--> drained --Release() by every holder--> free
//
// A pool outlives the recording that it served for as long as any thread has one of its pages, so a
// thread that is overtaken by Stop in mid-record still writes to memory that nobody else uses.
class PagePool {
 public:
  struct Options {
    size_t bytes = 0;
    bool lossless = false;  // Producers wait for a page instead of dropping.
  };

  // The collector's notes about a page that it has yet to read to its end.
  struct OpenPage {
    uint32_t index;
    RingWriter* writer;  // Alive until the page is sealed.
    int64_t changed_ns;
    int64_t recalled_ns = 0;  // When its writer was asked to give it up, or 0.
    uint32_t read = 0;
    uint32_t committed = 0;
    bool sealed = false;
  };

  // These two must not overlap with each other or with UnmapUnused().
  static absl::StatusOr<PoolRef> InMemory(const Options& options);
  // What threads record there survives the process.
  static absl::StatusOr<PoolRef> Shared(const Options& options, const CaptureInfo& capture,
                                        const std::filesystem::path& directory);
  // Unmaps the pools that nobody refers to any more.
  static void UnmapUnused() noexcept;

  // ---- Any thread; lock-free ----

  // Null if none is free. The last few are only for a device, whose driver cannot wait.
  rings::Page* Borrow(bool for_device);
  // Tells the collector about a borrowed page.
  void Open(rings::Page& page, uint32_t thread, RingWriter& writer);
  // Its thread will write no more to an open page.
  void Seal(rings::Page& page);
  void CountLoss(Loss cause, uint64_t count);
  uint64_t loss(Loss cause) const;
  bool lossless() const { return lossless_; }
  // How many pages may be in use now.
  uint32_t allowed() const { return allowed_.load(std::memory_order_relaxed); }
  size_t resident_bytes() const {
    return resident_.load(std::memory_order_relaxed) * rings::kPageBytes;
  }
  // Whether more than this share of those waits to be read or written.
  bool FullerThan(double share) const;

  rings::Page& page(uint32_t index) const { return pages_[index]; }
  uint32_t page_count() const { return page_count_; }
  // An open page has one hold, the collector's.
  void Hold(uint32_t index);
  void Release(uint32_t index);
  // Recovery need not read the page up to here.
  void MarkWritten(uint32_t index, uint32_t bytes);

  // Null for a pool in private memory.
  const SharedRings* shared() const { return shared_ ? &*shared_ : nullptr; }
  // Gives the free pages' memory back, for good.
  void Retire() noexcept;

  // ---- The collector; none of these allocates ----

  // Oldest first, with those opened since the last call.
  std::vector<OpenPage>& UpdateOpenPages(int64_t now_ns);
  // Allows this share of the pages, and keeps as many resident as the last second has needed.
  void Resize(double share, int64_t now_ns);
  // The thread that borrows past a quarter of the pages wakes `sleeper`, once. Null cancels that.
  void WakeWhenFilling(Ticker* sleeper) { sleeper_.store(sleeper, std::memory_order_release); }

 private:
  friend class PoolRef;

  static constexpr uint32_t kNone = UINT32_MAX;

  struct Links {
    std::atomic<uint32_t> next;  // In a free list or the opened list; ordered by their heads.
    std::atomic<uint32_t> holds;
    RingWriter* writer;
  };

  // A stack, so that the same few pages go round. The high half counts changes, against ABA. The
  // release in Push() pairs with the acquire in Pop(): a page is read before it is reused.
  using FreeList = std::atomic<uint64_t>;

  static PagePool& Prepare(const Options& options);
  PoolRef Adopt(void* memory);
  uint32_t Pop(FreeList& list);
  void Push(FreeList& list, uint32_t index);
  uint32_t PopCold();
  void Advise(uint32_t first, uint32_t count, int advice) const;
  int DiscardAdvice() const;

  // PoolRef::Acquire's increment and its second look at the gate, and the closing of the gate and
  // UnmapUnused()'s load, are sequentially consistent: either UnmapUnused sees the user, or the
  // user sees that the gate has closed. Pool objects are recycled but never freed, so the increment
  // itself is safe.
  std::atomic<uint32_t> users_ = 0;

  std::optional<SharedRings> shared_;
  rings::RingsHeader* header_ = nullptr;  // Null while the object is spare.
  rings::Page* pages_ = nullptr;
  uint32_t page_count_ = 0;
  bool lossless_ = false;
  std::unique_ptr<Links[]> links_;

  // The collector's own.
  std::vector<OpenPage> open_pages_;
  uint32_t peak_in_use_[2] = {};  // In this second, and in the one before.
  int64_t second_ns_ = 0;

  alignas(64) FreeList warm_ = 0;  // Resident, so that a producer takes no page fault.
  FreeList cold_ = 0;
  // The release in Open() pairs with the acquire in UpdateOpenPages(), which thus sees the page's
  // header, and that the same thread's previous page is sealed.
  std::atomic<uint32_t> opened_ = kNone;
  std::atomic<uint64_t> serial_ = 0;        // Relaxed: only each thread's own order matters.
  std::atomic<Ticker*> sleeper_ = nullptr;  // Its release pairs with the acquire in Borrow().
  // Relaxed: these four are hints.
  std::atomic<uint32_t> allowed_ = 0;
  std::atomic<uint32_t> in_use_ = 0;
  std::atomic<uint32_t> unsealed_ = 0;
  std::atomic<uint32_t> resident_ = 0;
};

// Names the pool that producers should record into, or is null.
using PoolGate = std::atomic<PagePool*>;

// Keeps a pool mapped.
class PoolRef {
 public:
  PoolRef() = default;
  PoolRef(const PoolRef& other) : PoolRef(other.pool_) {}
  PoolRef(PoolRef&& other) noexcept : pool_(std::exchange(other.pool_, nullptr)) {}
  PoolRef& operator=(PoolRef other) noexcept {
    std::swap(pool_, other.pool_);
    return *this;
  }
  ~PoolRef() {
    if (pool_ != nullptr) pool_->users_.fetch_sub(1);
  }

  static PoolRef Acquire(const PoolGate& gate) {
    for (;;) {
      PoolRef ref(gate.load());
      if (ref.pool_ == gate.load()) return ref;
    }
  }

  PagePool* get() const { return pool_; }
  PagePool* operator->() const { return pool_; }
  explicit operator bool() const { return pool_ != nullptr; }

 private:
  friend class PagePool;

  explicit PoolRef(PagePool* pool) : pool_(pool) {
    if (pool_ != nullptr) pool_->users_.fetch_add(1);
  }

  PagePool* pool_ = nullptr;
};

}  // namespace aclprof
