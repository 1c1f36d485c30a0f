#include "base/warn.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>

namespace aclprof {
namespace {

bool g_started_without_stderr = false;  // Written before there are other threads in the library.

// A stream that is inherited, or put in place by dup2, is never closed on exec.
bool HasStderr() { return fcntl(STDERR_FILENO, F_GETFD) == 0; }

}  // namespace

void CheckStderr() { g_started_without_stderr = !HasStderr(); }

void Warn(std::initializer_list<std::string_view> parts) noexcept {
  if (g_started_without_stderr || !HasStderr()) return;
  // A stderr that is full or has no reader must neither block the host nor raise SIGPIPE in it.
  pollfd target{STDERR_FILENO, POLLOUT, 0};
  if (poll(&target, 1, 100) != 1 || target.revents != POLLOUT) return;

  std::array<iovec, 8> line{};
  size_t count = 0;
  const auto add = [&](std::string_view text) {
    line[count++] = {const_cast<char*>(text.data()), text.size()};
  };
  add("aclprof: ");
  for (const std::string_view part : parts) {
    if (count + 1 < line.size()) add(part);
  }
  add("\n");
  [[maybe_unused]] const ssize_t written =
      writev(STDERR_FILENO, line.data(), static_cast<int>(count));
}

}  // namespace aclprof
