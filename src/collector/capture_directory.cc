#include "collector/capture_directory.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "absl/strings/numbers.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/format.h"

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

  return Format("PROF_%06d_%s%03d_%08d%s", count.fetch_add(1, std::memory_order_relaxed) + 1, date,
                now % kSecond / kMillisecond, getpid(), tag);
}

}  // namespace

// Launchers for distributed jobs set one of these.
int32_t RankFromEnvironment() {
  for (const char* name : {"RANK_ID", "RANK"}) {
    int32_t rank = 0;
    if (absl::SimpleAtoi(absl::NullSafeStringView(std::getenv(name)), &rank)) return rank;
  }
  return -1;
}

std::filesystem::path NameCaptureDirectory(const std::filesystem::path& parent) {
  return parent / DirectoryName();
}

absl::Status MakeCaptureDirectory(const std::filesystem::path& directory) {
  std::filesystem::path path;
  for (const std::filesystem::path& part : directory) {
    path /= part;
    // A parent that exists can give other errors than EEXIST.
    if (mkdir(path.c_str(), kDirectoryMode) != 0 && errno != EEXIST) {
      absl::Status error = FileError("create", path);
      if (access(path.c_str(), F_OK) != 0) return error;
    }
  }
  return absl::OkStatus();
}

absl::Status DiskReserve::Check(const std::filesystem::path& directory, uint64_t bytes) {
  constexpr uint64_t kLeastReserve = 64 << 20;
  struct statvfs disk {};
  // Some file systems do not know their size.
  if (statvfs(directory.c_str(), &disk) != 0 || disk.f_blocks == 0) return absl::OkStatus();
  const uint64_t free = disk.f_bavail * disk.f_frsize;
  if (!reserve_) {
    reserve_ =
        std::min<uint64_t>(std::max(free / 2, kLeastReserve), disk.f_blocks * disk.f_frsize / 10);
  }
  if (free >= *reserve_ + bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      Format("cannot write to %s: No space left but the last %.1f MB, which are kept for others",
             directory.native(), static_cast<double>(*reserve_) / (1 << 20)));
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
