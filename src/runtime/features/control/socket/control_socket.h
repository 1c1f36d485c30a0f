// Both ends of `aclprof ctl`. The socket is in Linux's abstract namespace, so it leaves no file
// however its process ends; and since that has no permissions, each end checks the other's user.
//
//   request:  words with a NUL between them, then end of file
//   reply:    an absl::StatusCode as one byte, the text, a NUL
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/thread.h"

namespace aclprof {

using ControlHandler = std::function<absl::StatusOr<std::string>(const std::vector<std::string>&)>;

// Serves requests, one at a time, on a thread of its own. If the host closes its socket, it opens
// another. One per process.
class ControlServer {
 public:
  static absl::StatusOr<std::unique_ptr<ControlServer>> Start(ControlHandler handler);
  // Waits for a request that is being handled.
  ~ControlServer();

 private:
  ControlServer() = default;

  absl::Status Listen();
  void Serve(const ControlHandler& handler);
  bool IsStopping();

  std::mutex mutex_;  // For changing these two, and for reading them on any other thread.
  UniqueFd listener_;
  bool stopping_ = false;
  Thread thread_;
};

absl::StatusOr<std::string> AskProcess(pid_t pid, const std::vector<std::string>& words);

}  // namespace aclprof
