// Both ends of `aclprof ctl`. The socket is in Linux's abstract namespace, so it leaves no file
// however its process ends; and since that has no permissions, each end checks the other's user.
//
//   request:  words with a NUL between them, then end of file
//   reply:    an absl::StatusCode as one byte, the text, a NUL
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/thread.h"

namespace aclprof {

using ControlHandler = std::function<absl::StatusOr<std::string>(const std::vector<std::string>&)>;

// Serves requests, one at a time, on a thread that sleeps while there are none. One per process.
class ControlServer {
 public:
  static absl::StatusOr<std::unique_ptr<ControlServer>> Start(ControlHandler handler);
  // Waits for a request that is being handled.
  ~ControlServer();

 private:
  ControlServer() = default;

  UniqueFd listener_;
  UniqueFd stop_;
  Thread thread_;
};

absl::StatusOr<std::string> AskProcess(pid_t pid, const std::vector<std::string>& words);

}  // namespace aclprof
