#include "cli/screen.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace aclprof {
namespace {

// The alternate screen, without a cursor and without wrapping; and back.
constexpr char kEnterScreen[] = "\033[?1049h\033[?25l\033[?7l";
constexpr char kLeaveScreen[] = "\033[?7h\033[?25h\033[?1049l";

void SendToTerminal(absl::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

Screen::Screen() {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH})
    sigaddset(&taken, number);
  sigprocmask(SIG_BLOCK, &taken, &mask_before_);
  signals_ = UniqueFd(signalfd(-1, &taken, SFD_CLOEXEC));
  Enter();
}

Screen::~Screen() {
  Leave();
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

void Screen::Enter() {
  if (termios input{}; tcgetattr(STDIN_FILENO, &input) == 0) {
    input_before_ = input;
    input.c_lflag &= ~(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &input);
  }
  SendToTerminal(kEnterScreen);
}

void Screen::Leave() {
  SendToTerminal(kLeaveScreen);
  if (input_before_) tcsetattr(STDIN_FILENO, TCSANOW, &*input_before_);
}

size_t Screen::lines() const {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_row != 0 ? size.ws_row : 24;
}

// Each line is erased as it is written, since clearing the screen would flicker.
void Screen::Show(const std::string& text) {
  std::string frame = "\033[H";
  size_t left = lines();
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    absl::StrAppend(&frame, "\033[K", line);
    if (--left == 0) break;
    frame += '\n';
  }
  SendToTerminal(left == 0 ? frame : frame + "\033[J");
}

char Screen::AwaitKey(int timeout_ms) {
  pollfd waits[] = {{signals_.get(), POLLIN}, {input_before_ ? STDIN_FILENO : -1, POLLIN}};
  if (poll(waits, std::size(waits), timeout_ms) <= 0) return 0;
  if (char key = 0; waits[0].revents == 0) return read(STDIN_FILENO, &key, 1) == 1 ? key : kQuit;
  signalfd_siginfo signal{};
  if (read(signals_.get(), &signal, sizeof(signal)) < 0 || signal.ssi_signo == SIGWINCH) return 0;
  if (signal.ssi_signo != SIGTSTP) return kQuit;
  Leave();
  raise(SIGSTOP);
  Enter();
  return 0;
}

}  // namespace aclprof
