#include "collector/page_pool.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/status_macros.h"
#include "base/thread.h"

namespace aclprof {
namespace {

// Kept resident beyond the most that were in use, so that producers do not take the page faults.
constexpr uint32_t kSparePages = 32;

std::vector<std::unique_ptr<PagePool>>* g_pools = nullptr;
const ResetInChild kForgetPoolsInChild([] { g_pools = nullptr; });  // It has none of the mappings.

size_t MappedBytes(uint32_t pages) { return (size_t{pages} + 1) * rings::kPageBytes; }

uint64_t WithTop(uint64_t head, uint32_t index) { return ((head >> 32) + 1) << 32 | index; }

void RaiseTo(uint32_t& number, uint32_t least) {
  const std::atomic_ref value(number);  // Relaxed: only recovery reads it.
  for (uint32_t seen = value.load(std::memory_order_relaxed);
       seen < least && !value.compare_exchange_weak(seen, least, std::memory_order_relaxed);) {
  }
}

}  // namespace

absl::StatusOr<PoolRef> PagePool::InMemory(const Options& options) {
  PagePool& pool = Prepare(options);
  void* memory = mmap(nullptr, MappedBytes(pool.page_count_), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return FileError("map", "the rings");
  return pool.Adopt(memory);
}

absl::StatusOr<PoolRef> PagePool::Shared(const Options& options, const CaptureInfo& capture,
                                         const std::filesystem::path& directory) {
  PagePool& pool = Prepare(options);
  ASSIGN_OR_RETURN(pool.shared_,
                   SharedRings::Create(MappedBytes(pool.page_count_), capture, directory));
  return pool.Adopt(pool.shared_->header());
}

// Gives a spare object all that it needs but the mapping.
PagePool& PagePool::Prepare(const Options& options) {
  UnmapUnused();
  if (g_pools == nullptr) g_pools = new std::vector<std::unique_ptr<PagePool>>;
  const auto spare = std::find_if(g_pools->begin(), g_pools->end(),
                                  [](const auto& pool) { return pool->header_ == nullptr; });
  PagePool& pool =
      spare != g_pools->end() ? **spare : *g_pools->emplace_back(std::make_unique<PagePool>());
  const uint32_t count = std::max<size_t>(options.bytes / rings::kPageBytes, 9) - 1;
  pool.links_ = std::make_unique<Links[]>(count);
  for (uint32_t i = 0; i < count; ++i) pool.links_[i].next = i + 1 < count ? i + 1 : kNone;
  pool.open_pages_.reserve(count);
  pool.page_count_ = pool.allowed_ = count;
  pool.lossless_ = options.lossless;
  pool.peak_in_use_[0] = pool.peak_in_use_[1] = 0;
  pool.warm_ = pool.opened_ = kNone;
  pool.cold_ = pool.in_use_ = pool.unsealed_ = pool.resident_ = 0;
  return pool;
}

PoolRef PagePool::Adopt(void* memory) {
  // With huge pages, the first stamp would take two megabytes and none could be given back.
  for (const int advice : {MADV_DONTFORK, MADV_NOHUGEPAGE}) {
    madvise(memory, MappedBytes(page_count_) + (shared_ ? 1 : 0), advice);
  }
  header_ = static_cast<rings::RingsHeader*>(memory);
  header_->magic = rings::kMagic;
  pages_ = static_cast<rings::Page*>(memory) + 1;
  Resize(1, 0);
  return PoolRef(this);
}

void PagePool::UnmapUnused() noexcept {
  if (g_pools == nullptr) return;
  for (const auto& pool : *g_pools) {
    if (pool->header_ == nullptr || pool->users_.load() != 0) continue;
    pool->shared_ ? shmdt(pool->header_) : munmap(pool->header_, MappedBytes(pool->page_count_));
    pool->header_ = nullptr;
    pool->shared_.reset();
    pool->links_.reset();
    pool->open_pages_ = std::vector<OpenPage>();
  }
}

uint32_t PagePool::Pop(FreeList& list) {
  uint64_t head = list.load(std::memory_order_acquire);
  for (;;) {
    const auto index = static_cast<uint32_t>(head);
    if (index == kNone) return kNone;
    const uint32_t next = links_[index].next.load(std::memory_order_relaxed);
    if (list.compare_exchange_weak(head, WithTop(head, next), std::memory_order_acquire)) {
      return index;
    }
  }
}

void PagePool::Push(FreeList& list, uint32_t index) {
  uint64_t head = list.load(std::memory_order_relaxed);
  do {
    links_[index].next.store(static_cast<uint32_t>(head), std::memory_order_relaxed);
  } while (!list.compare_exchange_weak(head, WithTop(head, index), std::memory_order_release,
                                       std::memory_order_relaxed));
}

uint32_t PagePool::PopCold() {
  const uint32_t index = Pop(cold_);
  if (index == kNone) return kNone;
  resident_.fetch_add(1, std::memory_order_relaxed);
  if (shared_) RaiseTo(shared_->header()->pages_used, index + 1);
  return index;
}

rings::Page* PagePool::Borrow(bool for_device) {
  const uint32_t most = allowed() - (for_device ? 0 : allowed() / 16);
  const uint32_t in_use = in_use_.load(std::memory_order_relaxed);
  if (in_use >= most / 4 && sleeper_.load(std::memory_order_relaxed) != nullptr) {
    if (Ticker* sleeper = sleeper_.exchange(nullptr, std::memory_order_acquire)) sleeper->Wake();
  }
  if (in_use >= most) return nullptr;
  uint32_t index = Pop(warm_);
  if (index == kNone) index = PopCold();
  if (index == kNone) return nullptr;
  in_use_.fetch_add(1, std::memory_order_relaxed);
  return &pages_[index];
}

void PagePool::Open(rings::Page& page, uint32_t thread, RingWriter& writer) {
  const auto index = static_cast<uint32_t>(&page - pages_);
  page.header.serial = serial_.fetch_add(1, std::memory_order_relaxed) + 1;
  page.header.thread = thread;
  unsealed_.fetch_add(1, std::memory_order_relaxed);
  links_[index].holds.store(1, std::memory_order_relaxed);
  links_[index].writer = &writer;
  uint32_t top = opened_.load(std::memory_order_relaxed);
  do {
    links_[index].next.store(top, std::memory_order_relaxed);
  } while (!opened_.compare_exchange_weak(top, index, std::memory_order_release,
                                          std::memory_order_relaxed));
}

void PagePool::Seal(rings::Page& page) {
  unsealed_.fetch_sub(1, std::memory_order_relaxed);
  // This release pairs with the acquire load in UpdateOpenPages(): `committed` is then final.
  std::atomic_ref(page.header.sealed).store(1, std::memory_order_release);
}

bool PagePool::FullerThan(double share) const {
  return in_use_.load(std::memory_order_relaxed) >
         unsealed_.load(std::memory_order_relaxed) + share * allowed();
}

std::vector<PagePool::OpenPage>& PagePool::UpdateOpenPages(int64_t now_ns) {
  const auto known = std::ssize(open_pages_);
  for (uint32_t index = opened_.exchange(kNone, std::memory_order_acquire); index != kNone;
       index = links_[index].next.load(std::memory_order_relaxed)) {
    open_pages_.push_back({index, links_[index].writer, now_ns});
  }
  std::reverse(open_pages_.begin() + known, open_pages_.end());
  for (OpenPage& page : open_pages_) {
    // These pair with the releases in Seal() and in RingWriter.
    rings::PageHeader& header = pages_[page.index].header;
    page.sealed = std::atomic_ref(header.sealed).load(std::memory_order_acquire) != 0;
    page.committed = std::atomic_ref(header.committed).load(std::memory_order_acquire);
    if (page.committed != page.read) page.changed_ns = now_ns;
  }
  return open_pages_;
}

void PagePool::Resize(double share, int64_t now_ns) {
  allowed_.store(static_cast<uint32_t>(share * page_count_), std::memory_order_relaxed);
  if (now_ns - second_ns_ >= kSecond) {
    second_ns_ = now_ns;
    peak_in_use_[1] = std::exchange(peak_in_use_[0], 0);
  }
  peak_in_use_[0] = std::max(peak_in_use_[0], in_use_.load(std::memory_order_relaxed));
  const uint32_t peak = std::max(peak_in_use_[0], peak_in_use_[1]);
  const uint32_t least = std::min(peak + std::min(peak, kSparePages) + 1, allowed());
  const uint32_t most = std::min(2 * peak + kSparePages, allowed());
  for (uint32_t index = 0;
       resident_.load(std::memory_order_relaxed) < least && (index = PopCold()) != kNone;) {
    Advise(index, 1, MADV_POPULATE_WRITE);
    Push(warm_, index);
  }
  for (uint32_t index = 0;
       resident_.load(std::memory_order_relaxed) > most && (index = Pop(warm_)) != kNone;) {
    Advise(index, 1, DiscardAdvice());
    resident_.fetch_sub(1, std::memory_order_relaxed);
    Push(cold_, index);
  }
}

int PagePool::DiscardAdvice() const { return shared_ ? MADV_REMOVE : MADV_DONTNEED; }

// Only for the system's pages that lie wholly within ours, which on some hosts are larger.
void PagePool::Advise(uint32_t first, uint32_t count, int advice) const {
  const uintptr_t mask = getpagesize() - 1;
  const uintptr_t from = (reinterpret_cast<uintptr_t>(pages_ + first) + mask) & ~mask;
  const uintptr_t to = reinterpret_cast<uintptr_t>(pages_ + first + count) & ~mask;
  if (from < to) madvise(reinterpret_cast<void*>(from), to - from, advice);
}

void PagePool::Hold(uint32_t index) { links_[index].holds.fetch_add(1, std::memory_order_relaxed); }

void PagePool::MarkWritten(uint32_t index, uint32_t bytes) {
  RaiseTo(pages_[index].header.written, bytes);
}

void PagePool::Release(uint32_t index) {
  // Each holder's release pairs with the last one's acquire, so all are done before it is reset.
  if (links_[index].holds.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  rings::PageHeader& header = pages_[index].header;
  header.committed = 0;
  // `committed` first, or recovery after a kill in between would read these events twice.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  header.written = 0;
  header.sealed = 0;
  Push(warm_, index);
  in_use_.fetch_sub(1, std::memory_order_relaxed);
}

void PagePool::Retire() noexcept {
  constexpr uint32_t kRetired = kNone - 1;
  for (FreeList* list : {&warm_, &cold_}) {
    for (uint32_t index = 0; (index = Pop(*list)) != kNone;) {
      links_[index].holds.store(kRetired, std::memory_order_relaxed);
    }
  }
  for (uint32_t first = 0, end = 0; first < page_count_; first = end + 1) {
    end = first;
    while (end < page_count_ && links_[end].holds.load(std::memory_order_relaxed) == kRetired)
      ++end;
    Advise(first, end - first, DiscardAdvice());
  }
}

// Relaxed, like loss(): a count is read exactly only after its producers have been waited for.
void PagePool::CountLoss(Loss cause, uint64_t count) {
  std::atomic_ref(header_->losses[static_cast<size_t>(cause)])
      .fetch_add(count, std::memory_order_relaxed);
}

uint64_t PagePool::loss(Loss cause) const {
  return std::atomic_ref(header_->losses[static_cast<size_t>(cause)])
      .load(std::memory_order_relaxed);
}

}  // namespace aclprof
