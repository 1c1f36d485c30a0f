#include "collector/threads/thread_probe.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/clock.h"

namespace aclprof {
namespace {

using Text = std::array<char, 2048>;

UniqueFd OpenToRead(const std::string& path) {
  return UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

const char* Read(const UniqueFd& file, Text& text) {
  text[std::max<ssize_t>(pread(file.get(), text.data(), text.size() - 1, 0), 0)] = '\0';
  return text.data();
}

bool HasHadQuota(const char* cpu_stat) {
  const char* periods = std::strstr(cpu_stat, "nr_periods ");
  return periods != nullptr && periods[std::strlen("nr_periods ")] != '0';
}

// The file of the innermost cgroup, from ours upwards, that has ever enforced a quota. In a
// container, the root of the mount is the container's own.
UniqueFd OpenCpuStat(const char* mount, absl::string_view cgroup) {
  UniqueFd innermost;
  for (Text text;; cgroup = cgroup.substr(0, cgroup.rfind('/'))) {
    UniqueFd file = OpenToRead(absl::StrCat(mount, cgroup, "/cpu.stat"));
    if (HasHadQuota(Read(file, text))) return file;
    if (!innermost && std::strstr(text.data(), "nr_periods ") != nullptr)
      innermost = std::move(file);
    if (cgroup.find('/') == absl::string_view::npos) return innermost;
  }
}

}  // namespace

ThrottleCounter::ThrottleCounter() {
  Text text;
  for (const absl::string_view line :
       absl::StrSplit(Read(OpenToRead("/proc/self/cgroup"), text), '\n')) {
    const std::vector<absl::string_view> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (stat_ || parts.size() != 3) continue;
    if (parts[1].empty()) stat_ = OpenCpuStat("/sys/fs/cgroup", parts[2]);
    if (absl::c_linear_search(absl::StrSplit(parts[1], ','), "cpu")) {
      stat_ = OpenCpuStat("/sys/fs/cgroup/cpu", parts[2]);
    }
  }
}

int64_t ThrottleCounter::TotalNs(int64_t now_ns) {
  constexpr int64_t kWithoutQuotaNs = 100 * kMillisecond;
  if (now_ns < next_read_ns_) return total_ns_;
  Text text;
  if (!HasHadQuota(Read(stat_, text))) next_read_ns_ = now_ns + kWithoutQuotaNs;
  const char* line = std::strstr(text.data(), "\nthrottled_");
  char unit[5];
  int64_t total = 0;
  if (line == nullptr || std::sscanf(line, " throttled_%4s %" SCNd64, unit, &total) != 2)
    return total_ns_;
  if (std::string_view(unit) == "usec") total *= kMicrosecond;
  if (std::exchange(total_ns_, total) != total) grew_at_ns_ = now_ns;
  return total_ns_;
}

ThreadProbe::ThreadProbe(uint32_t thread)
    : thread_(thread),
      schedstat_(OpenToRead(absl::StrCat("/proc/self/task/", thread, "/schedstat"))),
      stat_(OpenToRead(absl::StrCat("/proc/self/task/", thread, "/stat"))) {}

// Without `schedstat`, as in some sandboxes, a wait for a CPU looks like blocking.
bool ThreadProbe::ReadFiles(Counters& counters) const {
  Text text;
  if (std::sscanf(Read(schedstat_, text), "%*s %" SCNd64, &counters.waited_ns) != 1) {
    counters.waited_ns = last_ ? last_->waited_ns : 0;
  }
  const char* after_name = std::strrchr(Read(stat_, text), ')');
  char state = 0;
  if (after_name == nullptr || std::sscanf(after_name,
                                           ") %c %*s %*s %*s %*s %*s %*s %" SCNd64 " %*s %" SCNd64
                                           " %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNd64,
                                           &state, &counters.minor_faults, &counters.major_faults,
                                           &counters.resident_pages) != 4) {
    return false;
  }
  counters.runnable = state == 'R';
  return true;
}

bool ThreadProbe::Sample(ThrottleCounter& throttle,
                         absl::FunctionRef<void(const ThreadSpan&)> give) {
  // A thread that has not run has the same counters, so they are read only this often.
  constexpr int64_t kRestingNs = 50 * kMillisecond;
  Counters now{.host_ns = HostNs(), .cpu_ns = ClockNs(CpuClockOf(thread_))};
  const bool has_run = !last_ || now.cpu_ns != last_->cpu_ns;
  if (has_run) ran_at_ns_ = now.host_ns;
  if (!has_run ||
      (last_ && 4 * (now.cpu_ns - last_->cpu_ns) < 3 * (now.host_ns - last_->host_ns))) {
    paused_at_ns_ = now.host_ns;
  }
  if (!has_run && now.host_ns - last_->host_ns < kRestingNs) return true;
  if (now.cpu_ns == 0 || !ReadFiles(now)) return false;
  if (!has_run && now.runnable) return true;  // How long it has been so shows when it runs.
  constexpr int64_t kJustNs = 3 * kMillisecond;
  now.throttled_ns = throttle.TotalNs(now.host_ns);
  if (last_) Divide(now, has_run && throttle.grew_at_ns() > now.host_ns - kJustNs, give);
  last_ = now;
  return true;
}

bool ThreadProbe::IsSteady(int64_t now_ns) const {
  return now_ns - paused_at_ns_ > 10 * kMillisecond || now_ns - ran_at_ns_ > 100 * kMillisecond;
}

// The counters say how long each state lasted. Their order follows from the states at both ends.
void ThreadProbe::Divide(const Counters& now, bool just_throttled,
                         absl::FunctionRef<void(const ThreadSpan&)> give) const {
  using enum ThreadState;
  // Code that gets a new page this often spends its time on that.
  constexpr int64_t kFaultingNs = 15 * kMicrosecond;
  const Counters& last = *last_;
  const int64_t elapsed = std::max<int64_t>(now.host_ns - last.host_ns, 0);
  const int64_t ran = std::clamp<int64_t>(now.cpu_ns - last.cpu_ns, 0, elapsed);
  int64_t waited = std::clamp<int64_t>(now.waited_ns - last.waited_ns, 0, elapsed - ran);
  // Some kernels count a throttled thread as waiting, and some do not. One that goes on just as the
  // throttling ends was not merely asleep.
  const int64_t throttled = std::clamp<int64_t>(now.throttled_ns - last.throttled_ns, 0,
                                                just_throttled ? elapsed - ran : waited);
  waited = std::max<int64_t>(waited - throttled, 0);
  const int64_t faults = now.minor_faults - last.minor_faults;
  // One fault can bring a huge page.
  const int64_t pages =
      faults == 0 ? 0 : std::max(faults, now.resident_pages - last.resident_pages);
  const ThreadState running = pages * kFaultingNs > ran ? kPageFaults : kBusy;
  const int64_t ran_first = !last.runnable ? 0 : now.runnable ? ran / 2 : ran;

  int64_t at_ns = last.host_ns;
  for (const auto& [state, ns] : {std::pair(running, ran_first),
                                  {now.major_faults != last.major_faults ? kPageFaults : kBlocked,
                                   elapsed - ran - waited - throttled},
                                  {kThrottled, throttled},
                                  {kWaitingForCpu, waited},
                                  {running, ran - ran_first}}) {
    if (ns > 0) give({thread_, state, at_ns, at_ns + ns});
    at_ns += ns;
  }
}

}  // namespace aclprof
