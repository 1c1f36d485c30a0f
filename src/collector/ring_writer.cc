#include "collector/ring_writer.h"

#include <algorithm>
#include <mutex>

#include "base/clock.h"
#include "base/fork.h"
#include "base/thread.h"

namespace aclprof {
namespace {

// While the collector holds it, the writer of an unsealed page cannot be destroyed.
constinit std::mutex g_writers_mutex;
const LockedDuringFork kWritersDuringFork(g_writers_mutex);

}  // namespace

RingWriter::~RingWriter() {
  const std::lock_guard lock(g_writers_mutex);
  Seal();
}

RingWriter::Room RingWriter::MakeRoom(const PoolGate& gate, uint32_t bytes) {
  for (;;) {
    // Relaxed: a pool that we hold needs no ordering, and Acquire supplies it for a new one.
    if (gate.load(std::memory_order_relaxed) != pool_.get()) {
      PoolRef next = PoolRef::Acquire(gate);
      if (!next) return Room::kClosed;
      Seal();
      pool_ = std::move(next);
    }
    if (!pool_) return Room::kClosed;
    if (Fits(pool_.get(), bytes)) return Room::kThere;
    // The old page is given up only for a new one: until then its reserve can still take pops.
    if (rings::Page* next = pool_->Borrow(thread_ == kDeviceThread)) {
      Seal();
      // Open publishes these.
      writing_.store(true, std::memory_order_relaxed);
      page_.store(next, std::memory_order_relaxed);
      usable_.store(reinterpret_cast<uintptr_t>(pool_.get()), std::memory_order_relaxed);
      used_ = 0;
      pool_->Open(*next, thread_, *this);
      return Room::kOnNewPage;
    }
    if (!pool_->lossless()) return Room::kFull;
    Seal();  // The collector may be waiting for just this page.
    SleepNs(100 * kMicrosecond);
  }
}

void RingWriter::Seal() {
  usable_.store(kNoPool, std::memory_order_relaxed);
  if (rings::Page* page = page_.exchange(nullptr)) pool_->Seal(*page);
}

// A writer sets `writing_` and then reads `usable_`; this clears `usable_` and then reads
// `writing_`. One of the two must see the other's store. A fence would ensure that, but would
// double the cost of a stamp. So the collector waits in between instead, thousands of times longer
// than a processor holds a store back.
bool RingWriter::ReclaimIdlePages(PagePool& pool, std::span<PagePool::OpenPage> pages,
                                  int64_t now_ns) {
  constexpr int64_t kStoresVisibleNs = kMillisecond;
  auto lent = std::ranges::count(pages, 0, &PagePool::OpenPage::recalled_ns);
  const bool crowded = pages.size() > pool.allowed() / 4;
  for (PagePool::OpenPage& open : pages) {
    const bool idle = lent > pool.allowed() / 4
                          ? open.changed_ns != now_ns
                          : lent > pool.allowed() / 16 && now_ns - open.changed_ns >= kSecond;
    if (open.recalled_ns != 0 ? now_ns - open.recalled_ns < kStoresVisibleNs : !idle) continue;
    const std::lock_guard lock(g_writers_mutex);
    rings::Page* page = &pool.page(open.index);
    if (std::atomic_ref(page->header.sealed).load(std::memory_order_relaxed) != 0) continue;
    RingWriter& writer = *open.writer;
    if (open.recalled_ns == 0) {
      writer.usable_.store(kNoPool);
      open.recalled_ns = HostNs();
      --lent;
    } else if (!writer.writing_.load(std::memory_order_acquire) &&
               writer.page_.compare_exchange_strong(page, nullptr)) {
      pool.Seal(*page);
    }
  }
  return crowded;
}

}  // namespace aclprof
