#include "runtime/features/subscriptions/pipe_writer.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/guarded.h"
#include "collector/loss_totals.h"
#include "collector/memory_budget.h"

namespace aclprof {
namespace {

// A pipe takes this much whole or not at all, and without blocking once poll has said yes.
constexpr size_t kBatchRecords = PIPE_BUF / sizeof(OpRecord);
// The most that an unprivileged process may ask for. It lets a program read after the fact.
constexpr int kPipeBytes = 1 << 20;
constexpr int kPollMs = 20;
constexpr int64_t kReaderStalledNs = kSecond;
constexpr int64_t kMaxClosingNs = 20 * kSecond;

}  // namespace

struct PipeWriter::State {
  explicit State(int descriptor) : fd(descriptor) {}

  void Serve() {
    OpRecord batch[kBatchRecords];
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [&] { return !backlog.empty() || ending; });
      if (backlog.empty()) break;
      const size_t count = std::min(backlog.size(), kBatchRecords);
      std::copy_n(backlog.begin(), count, batch);
      lock.unlock();
      const size_t sent = Send(BytesOf(batch).first(count * sizeof(OpRecord))) / sizeof(OpRecord);
      lock.lock();
      Lose(count - sent);
      backlog.erase(backlog.begin(), backlog.begin() + static_cast<ptrdiff_t>(count));
      if (OutOfTime()) {
        Lose(backlog.size());
        backlog.clear();
      }
    }
    if (closing && fd.is_unchanged()) close(fd.get());
  }

  // Returns how many bytes went out.
  size_t Send(Bytes bytes) {
    size_t sent = 0;
    while (sent < bytes.size() && !broken) {
      pollfd target{fd.get(), POLLOUT, 0};
      const bool ready = fd.get() < 0 || poll(&target, 1, kPollMs) > 0;
      // The program may have closed it, and opened something else under its number.
      broken = !fd.is_unchanged();
      if (broken) break;
      if (!ready) {
        const std::lock_guard lock(mutex);
        if (OutOfTime()) break;
        continue;
      }
      const ssize_t written = write(fd.get(), bytes.data() + sent, bytes.size() - sent);
      if (written > 0) {
        sent += written;
        progress_ns = HostNs();
      } else if (errno != EAGAIN && errno != EINTR) {
        broken = true;  // For good: after half a record, no later one would line up.
      }
    }
    return sent;
  }

  // These two need the lock.

  bool OutOfTime() const {
    if (!ending) return false;
    const int64_t now = HostNs();
    return now - std::max(progress_ns, ending_ns) > kReaderStalledNs ||
           now - ending_ns > kMaxClosingNs;
  }

  void Lose(uint64_t count) {
    lost += count;
    g_loss_totals.Add(Loss::kSubscriptionRecords, count);
  }

  void End(bool close_descriptor) {
    const std::lock_guard lock(mutex);
    if (ending) return;
    ending = true;
    closing = close_descriptor;
    ending_ns = HostNs();
    changed.notify_one();
  }

  const Descriptor fd;
  bool broken = false;  // These two are the writing thread's own.
  int64_t progress_ns = 0;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<OpRecord, CountingAllocator<OpRecord, MemoryUse::kBacklog>> backlog;
  uint64_t lost = 0;
  bool ending = false;
  bool closing = false;
  int64_t ending_ns = 0;
};

PipeWriter::PipeWriter(int fd) : state_(std::make_shared<State>(fd)) {
  const int size = fcntl(fd, F_GETPIPE_SZ);
  if (size > 0 && size < kPipeBytes) fcntl(fd, F_SETPIPE_SZ, kPipeBytes);
}

absl::Status PipeWriter::Start() {
  return thread_.Start("aclprof-pipe", [state = state_] { state->Serve(); });
}

PipeWriter::~PipeWriter() {
  state_->End(false);
  thread_.Join(kReaderStalledNs);
}

void PipeWriter::Write(std::span<const OpRecord> records) noexcept {
  const size_t allowed = MemoryAllowance(MemoryUse::kBacklog);
  const size_t free = allowed - std::min(allowed, MemoryInUse(MemoryUse::kBacklog));
  {
    const std::lock_guard lock(state_->mutex);
    auto& backlog = state_->backlog;
    const size_t before = backlog.size();
    const size_t room = std::min({records.size(), kMaxBacklog - before, free / sizeof(OpRecord)});
    Guarded([&] {
      backlog.insert(backlog.end(), records.data(), records.data() + room);
    }).IgnoreError();
    state_->Lose(records.size() - (backlog.size() - before));
  }
  state_->changed.notify_one();
}

uint64_t PipeWriter::Close() {
  state_->End(true);
  thread_.Join(kMaxClosingNs + kSecond);
  const std::lock_guard lock(state_->mutex);
  return state_->lost + state_->backlog.size();
}

}  // namespace aclprof
