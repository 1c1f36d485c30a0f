#pragma once

#include "base/socket_server.h"
#include "runtime/options/options.h"

namespace aclprof {

// Serves the text at GET /metrics, on the first of the ports that is free.
absl::StatusOr<std::unique_ptr<SocketServer>> StartEndpoint(const ListenAddress& address,
                                                            std::function<std::string()> text);

}  // namespace aclprof
