#include "collector/collector.h"

#include <algorithm>

#include "base/status_macros.h"
#include "collector/gates.h"
#include "collector/loss_totals.h"
#include "collector/process_dictionary.h"
#include "collector/stamp_clock.h"

namespace aclprof {
namespace {

// Enough for a late consumer to know each clock's rate from the start.
constexpr size_t kAnchorsKept = 4;
// After a pass that read this much, the next comes soon, while the pages are still in the cache.
// From there the delay doubles, since bursts tend to recur.
constexpr size_t kBusyBytes = 4 * rings::kPageBytes;
constexpr int64_t kBusyDelay = kMillisecond / 2;

}  // namespace

void Collector::Context::OnDevice(const DeviceInfo& device) {
  devices[device.id] = device;
  ForwardingSink::OnDevice(device);
}

void Collector::Context::OnAnchor(const ClockAnchor& anchor) {
  std::deque<ClockAnchor>& kept = anchors[anchor.clock];
  if (kept.size() == kAnchorsKept) kept.pop_front();
  kept.push_back(anchor);
  ForwardingSink::OnAnchor(anchor);
}

void Collector::Context::OnNote(std::string_view note) {
  if (notes.emplace(note).second) ForwardingSink::OnNote(note);
}

void Collector::Context::OnLoss(Loss cause, uint64_t count) {
  g_loss_totals.Add(cause, count);
  ForwardingSink::OnLoss(cause, count);
}

absl::Status Collector::Start(PoolRef pool, ReportSource reports) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(ticker_.Start("aclprof-collect", [this] {
    const std::lock_guard pass_lock(mutex_);
    return Pass();
  }));
  pool_ = std::move(pool);
  reports_ = std::move(reports);
  if (reports_.filter != nullptr) reports_.filter->Add(context_);
  context_ = {};
  schedule_ = {};
  pace_ns_ = kBusyDelay / 4;
  return absl::OkStatus();
}

PoolRef Collector::Stop() {
  ticker_.Stop();
  return SwitchPool({}, nullptr);
}

void Collector::Add(Consumer& consumer) {
  const std::lock_guard lock(mutex_);
  Pass();
  ReplayContext(consumer);
  ReplayAnchors(consumer);
  consumers_.push_back(&consumer);
  context_.Add(consumer);
  SetGates();
}

void Collector::Remove(Consumer& consumer) {
  const std::lock_guard lock(mutex_);
  Pass();
  Detach(consumer);
}

void Collector::Detach(Consumer& consumer) {
  std::erase(consumers_, &consumer);
  context_.Remove(consumer);
  SetGates();
}

PoolRef Collector::SwitchPool(PoolRef pool, Consumer* leaving) {
  const std::lock_guard lock(mutex_);
  // The gates turn first, so that the last pass over the old pool finds all that it will ever hold.
  std::swap(pool_, pool);
  SetGates();
  std::swap(pool_, pool);
  Pass();
  pages_.clear();
  forwarded_ = {};
  std::swap(pool_, pool);
  if (leaving != nullptr) Detach(*leaving);
  return pool;
}

void Collector::SetStampsOpen(bool open) {
  const std::lock_guard lock(mutex_);
  stamps_open_ = open;
  SetGates();
}

void Collector::SetGates() {
  PagePool* pool = consumers_.empty() ? nullptr : pool_.get();
  g_gates.channels = pool;
  g_gates.reports = pool;
  g_gates.stamps = stamps_open_ ? pool : nullptr;
  g_gates.fast_stamps = stamps_open_ && StampsUseCpuCounter() ? pool : nullptr;
  NoteUrgency();
}

void Collector::NoteUrgency() {
  urgent_.store(std::ranges::any_of(consumers_, &Consumer::is_urgent), std::memory_order_relaxed);
}

void Collector::Drain(absl::FunctionRef<void()> then) {
  const std::lock_guard lock(mutex_);
  Pass();
  then();
}

void Collector::Publish(absl::FunctionRef<void(RecordSink&)> action) {
  const std::lock_guard lock(mutex_);
  action(context_);
}

bool Collector::Notify() {
  const bool urgent = urgent_.load(std::memory_order_relaxed);
  if (urgent) ticker_.Wake();
  return urgent;
}

void Collector::ReplayContext(RecordSink& sink) const {
  for (const auto& [id, device] : context_.devices) sink.OnDevice(device);
  for (const std::string& note : context_.notes) sink.OnNote(note);
  ProcessDictionary::Get().Replay(0, dictionary_position_, sink);
}

void Collector::ReplayAnchors(RecordSink& sink) const {
  for (const auto& [clock, anchors] : context_.anchors) {
    for (const ClockAnchor& anchor : anchors) sink.OnAnchor(anchor);
  }
}

int64_t Collector::Pass() {
  if (!pool_) return Consumer::kIdleDelayNs;
  const int64_t now = HostNs();
  if (now >= schedule_.due_ns()) AnchorHostClocks(now);
  Snapshot();
  // After the snapshot, so that it has every name that the records in the snapshot use.
  dictionary_position_ = ProcessDictionary::Get().Replay(dictionary_position_, SIZE_MAX, input());
  const size_t bytes = ReadPages();
  ForwardLosses();
  context_.OnProgress(now);

  pace_ns_ = bytes >= kBusyBytes ? kBusyDelay : std::min(2 * pace_ns_, Consumer::kIdleDelayNs);
  int64_t delay = pace_ns_;
  NoteUrgency();
  for (Consumer* consumer : consumers_) delay = std::min(delay, consumer->OnPass(now));
  return delay;
}

void Collector::Snapshot() {
  std::vector<uint32_t> opened;
  pool_->TakeOpened(opened);
  for (const uint32_t index : opened) pages_.push_back({index, PageDecoder(pool_->page(index))});
  for (OpenPage& page : pages_) {
    // These pair with the releases in RingWriter. Once `sealed` is seen, `committed` is final.
    rings::PageHeader& header = pool_->page(page.index).header;
    page.sealed = std::atomic_ref(header.sealed).load(std::memory_order_acquire) != 0;
    page.committed = std::atomic_ref(header.committed).load(std::memory_order_acquire);
  }
}

size_t Collector::ReadPages() {
  size_t total = 0;
  for (OpenPage& page : pages_) {
    if (const size_t bytes = page.committed - page.decoder.position(); bytes != 0) {
      page.decoder.DecodeTo(page.committed, input());
      const PageMark mark{page.index, pool_->page(page.index).header.serial, page.committed};
      for (Consumer* consumer : consumers_) consumer->OnPageRead(mark, bytes);
      total += bytes;
    }
    if (!page.sealed) continue;
    // Its labels can take more memory than the page, and one pass can read every page there is.
    page.decoder = PageDecoder(pool_->page(page.index));
    pool_->Release(page.index);
  }
  std::erase_if(pages_, [](const OpenPage& page) { return page.sealed; });
  return total;
}

void Collector::AnchorHostClocks(int64_t now_ns) {
  context_.OnAnchor((StampsUseCpuCounter() ? AnchorCpuCounter : AnchorHostTime)(kStampClock));
  context_.OnAnchor((reports_.in_ticks ? AnchorCpuCounter : AnchorHostTime)(kReporterClock));
  schedule_.Taken(now_ns);
}

void Collector::ForwardLosses() {
  if (const uint64_t refused = ProcessDictionary::Get().TakeRefused(); refused != 0) {
    pool_->CountLoss(Loss::kNamesDropped, refused);
  }
  using enum Loss;
  for (const Loss cause : {kStampsDropped, kRangeEndsDropped, kReportsDropped,
                           kDeviceRecordsDropped, kDeviceBytesSkipped, kNamesDropped}) {
    const uint64_t total = pool_->loss(cause);
    if (total != forwarded_[cause]) context_.OnLoss(cause, total - forwarded_[cause]);
    forwarded_[cause] = total;
  }
}

}  // namespace aclprof
