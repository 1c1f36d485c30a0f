#pragma once

#include <sys/stat.h>

namespace aclprof {

// Containers can share a pid, so a name that they all see needs this too. It is 0 without /proc.
inline ino_t PidNamespace() {
  struct stat pids {};
  stat("/proc/self/ns/pid", &pids);
  return pids.st_ino;
}

}  // namespace aclprof
