#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace aclprof {
namespace {

int AboveStandardStreams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int error = errno;
  close(fd);
  errno = error;
  return moved;
}

}  // namespace

void UsePrivateDescriptors() {
  // ThreadSanitizer takes equal numbers in two tables for a race.
#if !defined(__SANITIZE_THREAD__)
  constexpr long kCloseRange = 436;  // On every architecture; older headers lack the name.
  constexpr unsigned kUnshare = 2;
  syscall(kCloseRange, 0U, ~0U, kUnshare);
#endif
}

Descriptor::Descriptor(int fd) : fd_(fd) {
  struct stat info {};
  if (fd < 0 || fstat(fd, &info) != 0) return;
  device_ = info.st_dev;
  inode_ = info.st_ino;
}

bool Descriptor::is_unchanged() const {
  struct stat info {};
  return fd_ >= 0 && fstat(fd_, &info) == 0 && info.st_dev == device_ && info.st_ino == inode_;
}

UniqueFd::UniqueFd(int fd) : Descriptor(AboveStandardStreams(fd)) {}

UniqueFd::~UniqueFd() {
  if (is_unchanged()) close(get());
}

}  // namespace aclprof
