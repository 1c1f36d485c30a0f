#include "faulty_disk.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/clock.h"
#include "base/thread.h"
#include "capture/chunk.h"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] ssize_t write(int fd, const void* data, size_t size) {
  using namespace aclprof;
  using namespace aclprof::test;
  static const auto real = reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
  char thread[16] = {};
  prctl(PR_GET_NAME, thread);
  if (std::string_view(thread) != "aclprof-write") return real(fd, data, size);

  ++g_disk_writes;
  g_last_write_bytes = size;
  while (g_disk == Disk::kFrozen) SleepNs(kMillisecond);
  if (g_disk == Disk::kFatal && Load<ChunkHeader>(data).kind == ChunkKind::kData) {
    real(fd, data, size / 2);
    kill(getpid(), SIGKILL);
  }
  if (g_disk != Disk::kFull) return real(fd, data, size);
  errno = ENOSPC;
  return -1;
}
