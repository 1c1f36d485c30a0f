// Stands between the library's writing thread and the disk, by taking the place of write().
#pragma once

#include <atomic>

namespace aclprof::test {

enum class Disk {
  kSound,
  kFull,
  kFrozen,
  kFatal,  // The process is killed halfway through writing a chunk of events.
};

inline std::atomic<Disk> g_disk = Disk::kSound;
inline std::atomic<int> g_disk_writes = 0;  // Begun.
inline std::atomic<size_t> g_last_write_bytes = 0;

}  // namespace aclprof::test
