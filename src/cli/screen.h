#pragma once

#include <termios.h>

#include <csignal>
#include <optional>
#include <string>

#include "base/descriptor.h"

namespace aclprof {

// The whole of the terminal, for as long as this exists.
class Screen {
 public:
  static constexpr char kQuit = 'q';

  Screen();
  Screen(const Screen&) = delete;
  ~Screen();

  size_t lines() const;
  // What does not fit is cut off.
  void Show(const std::string& text);
  // The next key, or 0 if none comes in time or the terminal's size changes. A signal to end is
  // kQuit.
  char AwaitKey(int timeout_ms);

 private:
  void Enter();
  void Leave();

  std::optional<termios> input_before_;
  sigset_t mask_before_{};
  UniqueFd signals_;
};

}  // namespace aclprof
