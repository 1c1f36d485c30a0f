#pragma once

#include <chrono>
#include <string>

#include "records/record_source.h"

namespace aclprof {

// A line on a terminal's stderr that shows how far long work has come, and goes when it ends.
class Progress {
 public:
  explicit Progress(std::string_view label);
  Progress(const Progress&) = delete;
  ~Progress();

  // Options that update this while a capture is read.
  ReadOptions Reading();

 private:
  void Update(double share);

  std::string label_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace aclprof
