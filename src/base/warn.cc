#include "base/warn.h"

#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

namespace aclprof {

void Warn(std::string_view message) noexcept {
  // A stderr that is full or has no reader must neither block the host nor raise SIGPIPE in it.
  pollfd target{STDERR_FILENO, POLLOUT, 0};
  if (poll(&target, 1, 100) != 1 || target.revents != POLLOUT) return;

  const auto part = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  const iovec line[] = {part("aclprof: "), part(message), part("\n")};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, line, 3);
}

}  // namespace aclprof
