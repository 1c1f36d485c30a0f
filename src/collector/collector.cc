#include "collector/collector.h"

#include <algorithm>

#include "base/guarded.h"
#include "base/status_macros.h"
#include "base/warn.h"
#include "collector/gates.h"
#include "collector/memory_budget.h"
#include "collector/ring_writer.h"
#include "collector/stamp_clock.h"

namespace aclprof {
namespace {

// A wake-up costs as much as reading 50 KB, so a pass waits for about this much, which still fits
// in the cache. The delay at most doubles from pass to pass, since bursts tend to recur.
constexpr int64_t kPassBytes = 16 * rings::kPageBytes;
constexpr int64_t kBusyDelay = kMillisecond / 2;
constexpr int64_t kQuietDelay = 10 * kMillisecond;
// After this long without a record the collector dozes, and must be woken for a burst.
constexpr int64_t kDozeAfterNs = 400 * kMillisecond;

// The ones that are counted in the pool before the collector has read anything.
constexpr Loss kCausesOfProducers[] = {Loss::kStampsDropped,      Loss::kRangeEndsDropped,
                                       Loss::kReportsDropped,     Loss::kDeviceRecordsDropped,
                                       Loss::kDeviceBytesSkipped, Loss::kNamesDropped,
                                       Loss::kDeviceFaults};

}  // namespace

absl::Status Collector::Start(PoolRef pool, ReportSource reports) {
  const std::lock_guard lock(mutex_);
  fanout_ = {};
  decoder_ = std::make_unique<PageDecoder>();
  if (reports.filter != nullptr) reports.filter->Add(fanout_);
  RETURN_IF_ERROR(ticker_.Start("aclprof-collect", [this] {
    const std::lock_guard pass_lock(mutex_);
    return Pass();
  }));
  pool_ = std::move(pool);
  reports_ = std::move(reports);
  forwarded_ = {};
  schedule_ = {};
  wall_clock_read_.reset();
  pace_ns_ = kBusyDelay / 4;
  passed_ns_ = heard_ns_ = HostNs();
  return absl::OkStatus();
}

void Collector::Stop() noexcept {
  ticker_.Stop();
  SwitchPool({}, nullptr);
  const std::lock_guard lock(mutex_);
  reports_ = {};
  decoder_.reset();
}

void Collector::Add(Consumer& consumer) {
  const std::lock_guard lock(mutex_);
  heard_ns_ = HostNs();
  Pass();
  fanout_.Add(consumer);
  SetGates();
}

void Collector::Remove(Consumer& consumer) noexcept {
  const std::lock_guard lock(mutex_);
  Pass();
  fanout_.Remove(consumer);
  SetGates();
}

void Collector::SwitchPool(PoolRef pool, Consumer* leaving) noexcept {
  const std::lock_guard lock(mutex_);
  heard_ns_ = HostNs();
  // A pool can come back, with the losses that it had before.
  LossCounts counted;
  for (const Loss cause : kCausesOfProducers) counted[cause] = pool ? pool->loss(cause) : 0;
  if (pool) pool->Resize(RingAllowance(), HostNs());
  // The gates turn first, so that the last pass over the old pool finds all that it will ever hold.
  std::swap(pool_, pool);
  SetGates();
  std::swap(pool_, pool);
  Pass();
  if (pool_) pool_->Resize(0, HostNs());
  pool_ = std::move(pool);
  forwarded_ = counted;
  if (leaving != nullptr) fanout_.Remove(*leaving);
  SetGates();
}

void Collector::SetStampsOpen(bool open) noexcept {
  const std::lock_guard lock(mutex_);
  stamps_open_ = open;
  SetGates();
}

void Collector::SetGates() {
  PagePool* pool = fanout_.empty() ? nullptr : pool_.get();
  g_gates.channels = pool;
  g_gates.reports = pool;
  g_gates.stamps = stamps_open_ ? pool : nullptr;
  g_gates.fast_stamps = stamps_open_ && StampsUseCpuCounter() ? pool : nullptr;
  urgent_.store(fanout_.is_urgent(), std::memory_order_relaxed);
}

void Collector::Drain(absl::FunctionRef<void()> then) {
  const std::lock_guard lock(mutex_);
  Pass();
  then();
}

void Collector::Publish(absl::FunctionRef<void(RecordSink&)> action) {
  const std::lock_guard lock(mutex_);
  action(fanout_);
}

bool Collector::Notify() {
  const bool urgent = urgent_.load(std::memory_order_relaxed);
  if (urgent || dozing_.load(std::memory_order_relaxed)) ticker_.Wake();
  return urgent;
}

int64_t Collector::Pass() noexcept {
  if (!pool_) return Consumer::kIdleDelayNs;
  const int64_t now = HostNs();
  fanout_.ResumeDue(now);
  if (now >= schedule_.due_ns()) AnchorHostClocks(now);
  FollowWallClock();
  std::vector<PagePool::OpenPage>& pages = pool_->UpdateOpenPages(now);
  // After that, so that it has every name that the records in those pages use.
  ProcessDictionary::Position& given = fanout_.dictionary_position;
  if (!Guarded([&] {
         ProcessDictionary::Get().Replay(given, ProcessDictionary::kEnd, input());
       }).ok()) {
    pool_->CountLoss(Loss::kNamesDropped, 1);  // The rest comes next time, too late for some.
  }
  const size_t bytes = ReadPages(pages, now);
  const bool crowded = RingWriter::ReclaimIdlePages(*pool_.get(), pages, now);
  ForwardLosses();
  fanout_.OnProgress(now);

  Pace(now, bytes);
  urgent_.store(fanout_.is_urgent(), std::memory_order_relaxed);
  const int64_t delay =
      std::min({pace_ns_, fanout_.OnPass(now), crowded ? kMillisecond : pace_ns_});
  if (reports_.filter != nullptr) {
    Guarded([&] {
      const ReportLog forgotten = reports_.filter->ForgetOldGraphs(given.reports, now);
      if (forgotten.raw_bytes() != 0) fanout_.OnForgotten(forgotten);
    }).IgnoreError();  // Nothing is lost, and it tries again.
  }
  return delay;
}

void Collector::Pace(int64_t now_ns, size_t bytes) {
  const int64_t elapsed_ns = std::min(now_ns - std::exchange(passed_ns_, now_ns), kQuietDelay);
  if (bytes != 0) heard_ns_ = now_ns;
  const bool dozes = now_ns - heard_ns_ > kDozeAfterNs;
  // A burst may have filled only the end of the time that has passed.
  const auto read = static_cast<int64_t>(bytes);
  const int64_t to_fill_ns = read >= 2 * kPassBytes ? 0 : elapsed_ns * kPassBytes / (read + 1);
  pace_ns_ = dozes ? Consumer::kIdleDelayNs
                   : std::min({std::max(to_fill_ns, kBusyDelay), 2 * pace_ns_, kQuietDelay});
  // This pass can be another thread's, while the collector's own still sleeps.
  if (dozing_.exchange(dozes, std::memory_order_relaxed) && !dozes) ticker_.Wake();
  pool_->WakeWhenFilling(dozes ? &ticker_ : nullptr);
}

size_t Collector::ReadPages(std::vector<PagePool::OpenPage>& pages, int64_t now_ns) {
  size_t total = 0;
  pool_->Resize(RingAllowance(), now_ns);
  for (PagePool::OpenPage& open : pages) {
    const rings::Page& page = pool_->page(open.index);
    if (const size_t bytes = open.committed - open.read; bytes != 0) {
      decoder_->Decode(page, open.read, open.committed, input());
      open.read = open.committed;
      fanout_.OnPageRead({open.index, page.header.serial, open.committed, page.header.thread},
                         bytes);
      total += bytes;
    }
    if (open.sealed) pool_->Release(open.index);
  }
  std::erase_if(pages, [](const PagePool::OpenPage& open) { return open.sealed; });
  return total;
}

void Collector::AnchorHostClocks(int64_t now_ns) {
  fanout_.OnAnchor((StampsUseCpuCounter() ? AnchorCpuCounter : AnchorHostTime)(kStampClock));
  fanout_.OnAnchor((reports_.in_ticks ? AnchorCpuCounter : AnchorHostTime)(kReporterClock));
  schedule_.Taken(now_ns);
}

// Each change is given with the reading before it, which shows whether it was a step, and when.
void Collector::FollowWallClock() {
  const int64_t before_ns = HostNs();
  const int64_t unix_ns = ClockNs(CLOCK_REALTIME);
  if (HostNs() - before_ns > WallClock::kToleranceNs / 10) return;  // The thread lost its CPU.
  const ClockAnchor reading{kUnixClock, 0, static_cast<uint64_t>(unix_ns), before_ns, 1e9};
  const std::optional<ClockAnchor> previous = std::exchange(wall_clock_read_, reading);
  const int64_t epoch_ns = unix_ns - before_ns;
  if (previous && std::abs(epoch_ns - epoch_given_ns_) <= WallClock::kToleranceNs) return;
  if (previous) fanout_.OnAnchor(*previous);
  fanout_.OnAnchor(reading);
  epoch_given_ns_ = epoch_ns;
}

void Collector::ForwardLosses() {
  if (const uint64_t refused = ProcessDictionary::Get().TakeRefused(); refused != 0) {
    pool_->CountLoss(Loss::kNamesDropped, refused);
    if (!std::exchange(warned_of_names_, true)) {
      Warn("names or graphs were refused for lack of memory; see ACLPROF_MEMORY_LIMIT");
    }
  }
  for (const Loss cause : kCausesOfProducers) {
    const uint64_t total = pool_->loss(cause);
    if (total != forwarded_[cause]) fanout_.OnLoss(cause, total - forwarded_[cause]);
    forwarded_[cause] = total;
  }
}

}  // namespace aclprof
