// Tells from the kernel's counters what a thread of this process has been doing.
#pragma once

#include <ctime>
#include <optional>

#include "absl/functional/function_ref.h"
#include "base/descriptor.h"
#include "records/record_sink.h"

namespace aclprof {

// The clock of a thread's CPU time, as pthread_getcpuclockid would give it.
constexpr clockid_t CpuClockOf(uint32_t thread) { return static_cast<clockid_t>(~thread << 3 | 6); }

// How long the process's cgroup, of version 1 or 2, has been held to its quota of CPU time.
class ThrottleCounter {
 public:
  ThrottleCounter();
  // In all. The kernel adds a time of throttling when it is over.
  int64_t TotalNs(int64_t now_ns);
  int64_t grew_at_ns() const { return grew_at_ns_; }

 private:
  UniqueFd stat_;
  int64_t total_ns_ = 0;
  int64_t grew_at_ns_ = INT64_MIN;
  int64_t next_read_ns_ = INT64_MIN;
};

class ThreadProbe {
 public:
  explicit ThreadProbe(uint32_t thread);

  // Gives the spans since the last that it gave, as far as they are certain. Returns false once the
  // thread has ended.
  bool Sample(ThrottleCounter& throttle, absl::FunctionRef<void(const ThreadSpan&)> give);
  // Whether it has lately done little but run, or has not run for long.
  bool IsSteady(int64_t now_ns) const;

 private:
  struct Counters {
    int64_t host_ns = 0;
    int64_t cpu_ns = 0;
    int64_t waited_ns = 0;     // For a CPU. The kernel adds a wait only when it is over.
    int64_t throttled_ns = 0;  // Its cgroup.
    bool runnable = false;
    int64_t minor_faults = 0;
    int64_t major_faults = 0;
    int64_t resident_pages = 0;
  };

  bool ReadFiles(Counters& counters) const;
  void Divide(const Counters& now, bool just_throttled,
              absl::FunctionRef<void(const ThreadSpan&)> give) const;

  uint32_t thread_;
  UniqueFd schedstat_;
  UniqueFd stat_;
  std::optional<Counters> last_;
  int64_t ran_at_ns_ = 0;
  int64_t paused_at_ns_ = 0;
};

}  // namespace aclprof
