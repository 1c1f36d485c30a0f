#include "collector/ring_writer.h"

#include "base/clock.h"
#include "base/thread.h"

namespace aclprof {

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
    if (used_ + bytes <= kMaxRecord) return Room::kThere;
    // The old page is given up only for a new one: until then its reserve can still take pops.
    if (rings::Page* next = pool_->Borrow()) {
      Seal();
      pool_->Open(*next, thread_);
      page_ = next;
      used_ = 0;
      return Room::kOnNewPage;
    }
    if (!pool_->WorthWaiting(page_ != nullptr)) return Room::kFull;
    Seal();  // The collector may be waiting for just this page.
    SleepNs(100 * kMicrosecond);
  }
}

void RingWriter::Seal() {
  if (page_ == nullptr) return;
  pool_->Seal(*page_);
  page_ = nullptr;
  used_ = kNoPage;
}

}  // namespace aclprof
