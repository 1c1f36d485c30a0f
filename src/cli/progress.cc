#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "export/escape.h"

namespace aclprof {

Progress::Progress(std::string_view label)
    : label_(Printable(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + std::chrono::milliseconds(500)) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

ReadOptions Progress::Reading() {
  return {.on_progress = [this](double share) {
    Update(share);
    return true;
  }};
}

void Progress::Update(double share) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  shown_ = true;
  std::fprintf(stderr, "\r%3.0f%% of %s", 100 * share, label_.c_str());
}

}  // namespace aclprof
