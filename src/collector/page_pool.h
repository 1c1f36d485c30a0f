#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "capture/rings.h"

namespace aclprof {

class PoolRef;

// The pages that all threads' rings are made of. One busy thread can use them all, and an idle one
// holds a single page, so the memory limit holds for any number of threads.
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

  // These two must not overlap with each other or with UnmapUnused().
  static absl::StatusOr<PoolRef> InMemory(const Options& options);
  // What threads record there survives the process. Fails rather than risk a SIGBUS later.
  static absl::StatusOr<PoolRef> InFile(const Options& options, const std::filesystem::path& path);
  // Unmaps the pools that nobody refers to any more.
  static void UnmapUnused();

  // ---- Any thread; lock-free ----

  // Null if every page is in use.
  rings::Page* Borrow();
  // Tells the collector about a borrowed page.
  void Open(rings::Page& page, uint32_t thread);
  // Its thread will write no more to an open page.
  void Seal(rings::Page& page);
  void CountLoss(Loss cause, uint64_t count);
  uint64_t loss(Loss cause) const;
  // Whether to wait for a page. None need ever come if all belong to other threads.
  bool WorthWaiting(bool has_page) const {
    return lossless_ && (has_page || unsealed_.load(std::memory_order_relaxed) < page_count_);
  }
  bool lossless() const { return lossless_; }
  bool FullerThan(double share) const {
    return in_use_.load(std::memory_order_relaxed) > share * page_count_;
  }

  rings::Page& page(uint32_t index) const { return pages_[index]; }
  uint32_t page_count() const { return page_count_; }
  // An open page has one hold, the collector's.
  void Hold(uint32_t index);
  void Release(uint32_t index);

  // Gives the free pages' memory and disk space back, for good.
  void Retire();

  // ---- The collector ----

  // Appends the pages opened since the last call, oldest first.
  void TakeOpened(std::vector<uint32_t>& indices);

 private:
  friend class PoolRef;

  static constexpr uint32_t kNone = UINT32_MAX;

  struct Links {
    std::atomic<uint32_t> next;  // In the free list or the opened list; ordered by their heads.
    std::atomic<uint32_t> holds;
  };

  static absl::StatusOr<PoolRef> Map(const Options& options, UniqueFd file);
  void Prefault(uint32_t pages);

  // PoolRef::Acquire's increment and its second look at the gate, and the closing of the gate and
  // UnmapUnused()'s load, are sequentially consistent: either UnmapUnused sees the user, or the
  // user sees that the gate has closed. Pool objects are recycled but never freed, so the increment
  // itself is safe.
  std::atomic<uint32_t> users_ = 0;

  UniqueFd file_;
  rings::RingsHeader* header_ = nullptr;  // Null while the object is spare.
  rings::Page* pages_ = nullptr;
  uint32_t page_count_ = 0;
  uint32_t prefaulted_ = 0;
  bool lossless_ = false;
  std::unique_ptr<Links[]> links_;

  // A stack, so that the same few warm pages go round. The high half counts changes, against ABA.
  // The release in Release() pairs with the acquire in Borrow(): a page is read before it is
  // reused.
  alignas(64) std::atomic<uint64_t> free_ = 0;
  // The release in Open() pairs with the acquire in TakeOpened(), which thus sees the page's
  // header, and that the same thread's previous page is sealed.
  std::atomic<uint32_t> opened_ = kNone;
  std::atomic<uint64_t> serial_ = 0;    // Relaxed: only each thread's own order matters.
  std::atomic<uint32_t> in_use_ = 0;    // Relaxed: a hint.
  std::atomic<uint32_t> unsealed_ = 0;  // Relaxed: a waiter reads it again and again.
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
