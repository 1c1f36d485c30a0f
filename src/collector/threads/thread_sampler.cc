#include "collector/threads/thread_sampler.h"

#include <xxhash.h>

#include <algorithm>

#include "base/guarded.h"
#include "collector/ring_writer.h"
#include "collector/threads/cpython.h"
#include "collector/threads/native_stack.h"

namespace aclprof {
namespace {

constexpr int64_t kOverdueNs = 20 * kMillisecond;
constexpr int64_t kForgottenNs = 60 * kSecond;
// A stall that has gone on for long needs no fine sampling, and nor does an idle program.
constexpr int64_t kTicksPerSilence = 64;
constexpr int64_t kIdleAfterNs = 400 * kMillisecond;
constexpr int64_t kLongestPeriodNs = 2 * kSecond;
// Waking up is most of what a sample costs, so the period doubles while every thread is steady. A
// stall that is longer than this still has a sample in it, which places it exactly.
constexpr int64_t kSteadyPeriodNs = 8 * kMillisecond;

uint64_t IdOf(const std::vector<CallStack::Frame>& frames) {
  uint64_t id = 0;
  for (const CallStack::Frame& frame : frames) {
    id = XXH3_64bits_withSeed(frame.module.data(), frame.module.size(), id ^ frame.offset);
  }
  return id;
}

// Stacks stay in the dictionary for good, so they must leave room for names.
uint64_t Remember(std::vector<CallStack::Frame> frames) {
  constexpr size_t kMostBytes = 2 << 20;
  static constinit std::atomic<size_t> bytes = 0;  // Relaxed: it publishes nothing.
  const uint64_t id = IdOf(frames);
  if (frames.empty() || ProcessDictionary::Get().Has(id)) return id;
  size_t size = 0;
  for (const CallStack::Frame& frame : frames) size += sizeof(frame) + frame.module.size();
  if (bytes.fetch_add(size, std::memory_order_relaxed) > kMostBytes) return 0;
  ProcessDictionary::Get().AddCallStack({id, std::move(frames)});
  return id;
}

}  // namespace

// On a thread of its own, which nobody waits for: the GIL can be held by whoever is stopping us.
struct ThreadSampler::StackJob {
  ThreadSpan span;

  void Run() {
    std::vector<CallStack::Frame> frames = cpython::FramesOf(span.thread);
    if (frames.empty()) {
      UsePrivateDescriptors();
      frames = NativeFramesOf(span.thread);
    }
    span.end_ns = HostNs();
    span.stack = Remember(std::move(frames));
  }
};

absl::Status ThreadSampler::Start() {
  cpython::Attach();
  return ticker_.Start("aclprof-threads", [this] { return Tick(); });
}

ThreadSampler::~ThreadSampler() {
  ticker_.Stop();
  job_thread_.Join(kOverdueNs);
}

// When there are too many, a thread that has hardly recorded or has long been silent makes room.
void ThreadSampler::OnPageRead(const PageMark& mark, size_t /*new_bytes*/) {
  if (mark.thread == RingWriter::kDeviceThread) return;
  const int64_t now_ns = HostNs();
  const std::lock_guard lock(mutex_);
  if (watched_.size() == kMaxThreads && !watched_.contains(mark.thread)) {
    const auto least = std::ranges::min_element(watched_, {}, [](const auto& entry) {
      return entry.second.heard_ns - (entry.second.batches == 1 ? kSecond : 0);
    });
    if (least->second.batches > 1 && now_ns - least->second.heard_ns < kSecond) return;
    watched_.erase(least);
  }
  Watched& thread = watched_[mark.thread];
  thread = {now_ns, kOverdueNs, std::min(thread.batches + 1, 2U)};
  if (std::exchange(slowed_, false)) ticker_.Wake();
}

int64_t ThreadSampler::OnPass(int64_t now_ns) {
  cpython::TakeCollections(next_collection_, [&](const ThreadSpan& span) {
    if (span.end_ns > started_ns_) fanout_.OnThreadSpan(span);
  });
  std::vector<ThreadSpan> spans;
  if (const std::lock_guard lock(mutex_); !spans_.empty()) spans.swap(spans_);
  for (const ThreadSpan& span : spans) fanout_.OnThreadSpan(span);
  if (job_ != nullptr && job_thread_.Join(0)) GiveStack();
  if (job_ == nullptr && now_ns >= next_job_ns_) TakeStackIfOverdue(now_ns);
  return kIdleDelayNs;
}

void ThreadSampler::GiveStack() {
  const ThreadSpan span = std::exchange(job_, nullptr)->span;
  if (span.stack != 0) fanout_.OnThreadSpan(span);
}

// A thread that stays silent is sampled again each time that its silence has tripled.
void ThreadSampler::TakeStackIfOverdue(int64_t now_ns) {
  uint32_t overdue = 0;
  {
    const std::lock_guard lock(mutex_);
    const auto due_ns = [](const auto& entry) {
      const Watched& thread = entry.second;
      return thread.batches > 1 ? thread.heard_ns + thread.silent_ns : INT64_MAX;
    };
    const auto first = std::ranges::min_element(watched_, {}, due_ns);
    if (first == watched_.end() || due_ns(*first) > now_ns) return;
    first->second.silent_ns = 3 * (now_ns - first->second.heard_ns);
    overdue = first->first;
  }
  next_job_ns_ = now_ns + kOverdueNs;
  Guarded([&] {
    auto job = std::make_shared<StackJob>(StackJob{{overdue, ThreadState::kOverdue, now_ns}});
    if (job_thread_.Start("aclprof-stack", [job] { job->Run(); }).ok()) job_ = std::move(job);
  }).IgnoreError();  // The stall then has no frames.
}

// Slivers are mostly the error between two clocks, and join the span before them.
void ThreadSampler::Keep(const ThreadSpan& span) {
  constexpr int64_t kSliverNs = 50 * kMicrosecond;
  constexpr size_t kMaxWaiting = 1 << 14;
  const std::lock_guard lock(mutex_);
  const auto recent = std::span(spans_).last(std::min(spans_.size(), 4 * kMaxThreads));
  const auto before = std::find_if(recent.rbegin(), recent.rend(),
                                   [&](const ThreadSpan& s) { return s.thread == span.thread; });
  const bool sliver = span.end_ns - span.start_ns < kSliverNs;
  if (before != recent.rend() && (before->state == span.state || sliver)) {
    before->end_ns = span.end_ns;
  } else if (!sliver && spans_.size() < kMaxWaiting) {
    spans_.push_back(span);
  }
}

int64_t ThreadSampler::Tick() {
  if (!throttle_) {
    UsePrivateDescriptors();
    throttle_.emplace();
  }
  const int64_t now_ns = HostNs();
  int64_t silence_ns = kForgottenNs;
  std::array<uint32_t, kMaxThreads> room;
  std::span<uint32_t> threads;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(watched_,
                  [&](const auto& t) { return now_ns - t.second.heard_ns > kForgottenNs; });
    for (const auto& [thread, watched] : watched_) {
      threads = std::span(room).first(threads.size() + 1);
      threads.back() = thread;
      silence_ns = std::min(silence_ns, now_ns - watched.heard_ns);
    }
    slowed_ = silence_ns / kTicksPerSilence > period_ns_ || silence_ns > kIdleAfterNs;
  }
  std::erase_if(probes_, [&](const auto& p) { return std::ranges::count(threads, p.first) == 0; });

  steady_ns_ = std::min(2 * steady_ns_, kSteadyPeriodNs);
  for (const uint32_t thread : threads) {
    ThreadProbe& probe = probes_.try_emplace(thread, thread).first->second;
    const bool lives = probe.Sample(*throttle_, [&](const ThreadSpan& span) { Keep(span); });
    if (!probe.IsSteady(now_ns)) steady_ns_ = period_ns_;
    if (lives) continue;
    const std::lock_guard lock(mutex_);
    watched_.erase(thread);
  }
  if (threads.empty()) return Ticker::kUntilWoken;
  if (silence_ns > kIdleAfterNs) return std::clamp(silence_ns / 2, period_ns_, kLongestPeriodNs);
  return std::max({period_ns_, steady_ns_, silence_ns / kTicksPerSilence});
}

}  // namespace aclprof
