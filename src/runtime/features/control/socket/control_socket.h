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
#include "base/clock.h"
#include "base/socket_server.h"

namespace aclprof {

using ControlHandler = std::function<absl::StatusOr<std::string>(const std::vector<std::string>&)>;

absl::StatusOr<std::unique_ptr<SocketServer>> StartControlServer(ControlHandler handler);

absl::StatusOr<std::string> AskProcess(pid_t pid, const std::vector<std::string>& words,
                                       int64_t timeout_ns = 60 * kSecond);

}  // namespace aclprof
