#pragma once

#include <memory>
#include <mutex>

#include "runtime/features/capture/capture.h"

namespace aclprof {

// The capture that options describe, where the vendor's calls would bring a config. Any thread.
class OutsideCapture {
 public:
  explicit OutsideCapture(Engine& engine) : engine_(engine) {}

  // Both give its directory. Stop gives an empty path if there is nothing to stop.
  absl::StatusOr<std::filesystem::path> Start(const Options& options, bool from_producer = false);
  absl::StatusOr<std::filesystem::path> Stop();

 private:
  Engine& engine_;
  std::mutex mutex_;
  std::unique_ptr<Capture> capture_;
};

}  // namespace aclprof
