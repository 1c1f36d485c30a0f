#include "collector/capture_directory.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"

namespace aclprof {
namespace {

constexpr mode_t kDirectoryMode = 0750;

std::string HostName() {
  char name[256] = {};
  gethostname(name, sizeof(name) - 1);
  return name;
}

// localtime_r takes a lock of the C library's, which a child would inherit taken. So forks wait.
constinit std::mutex g_local_time_mutex;
const LockedDuringFork kLocalTimeDuringFork(g_local_time_mutex);

tm LocalTime(time_t seconds) {
  const std::lock_guard lock(g_local_time_mutex);
  tm local{};
  localtime_r(&seconds, &local);
  return local;
}

std::string DirectoryName() {
  static std::atomic<uint32_t> count = 0;  // Relaxed: a bare count.
  const int64_t now = ClockNs(CLOCK_REALTIME);
  const tm local = LocalTime(now / kSecond);
  char date[16];
  strftime(date, sizeof(date), "%Y%m%d%H%M%S", &local);

  // Tells apart hosts and containers that share a directory, and so can share a pid.
  const std::string host = HostName();
  uint64_t noise = XXH3_64bits_withSeed(host.data(), host.size(), now);
  std::string tag;
  for (; tag.size() < 8; noise /= 18) tag += static_cast<char>('A' + noise % 18);

  return absl::StrFormat("PROF_%06d_%s%03d_%08d%s",
                         count.fetch_add(1, std::memory_order_relaxed) + 1, date,
                         now % kSecond / kMillisecond, getpid(), tag);
}

// Launchers for distributed jobs set one of these.
int32_t RankFromEnvironment() {
  for (const char* name : {"RANK_ID", "RANK"}) {
    int32_t rank = 0;
    if (absl::SimpleAtoi(absl::NullSafeStringView(std::getenv(name)), &rank)) return rank;
  }
  return -1;
}

}  // namespace

absl::StatusOr<std::filesystem::path> MakeCaptureDirectory(const std::filesystem::path& parent) {
  std::filesystem::path path;
  for (const std::filesystem::path& part : parent) {
    path /= part;
    // A parent that exists can give other errors than EEXIST; the last step shows if one mattered.
    if (mkdir(path.c_str(), kDirectoryMode) != 0 && errno != EEXIST) {
      absl::Status error = FileError("create", path);
      if (access(path.c_str(), F_OK) != 0) return error;
    }
  }
  path /= DirectoryName();
  if (mkdir(path.c_str(), kDirectoryMode) != 0) return FileError("create", path);
  return path;
}

CaptureInfo DescribeProcess(BackendKind backend, uint64_t flags) {
  const int64_t before = HostNs();
  const int64_t unix_ns = ClockNs(CLOCK_REALTIME);
  const int64_t now = (before + HostNs()) / 2;
  return {.backend = backend,
          .pid = static_cast<uint32_t>(getpid()),
          .rank = RankFromEnvironment(),
          .program = program_invocation_short_name,
          .host = HostName(),
          .flags = flags,
          .start_ns = now,
          .epoch_ns = unix_ns - now,
          .host_cpus = static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)),
          .host_memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize()};
}

}  // namespace aclprof
