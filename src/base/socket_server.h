#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/descriptor.h"
#include "base/thread.h"

namespace aclprof {

// Answers one request on each connection, on a thread of its own. A client that stalls holds up no
// other. If the host closes the socket, it opens another.
class SocketServer {
 public:
  static constexpr size_t kMaxRequestBytes = 64 << 10;

  struct Protocol {
    // Gives a socket that is bound, and never blocks.
    std::function<absl::StatusOr<UniqueFd>()> open;
    // Gives the reply, or nothing while it needs more. `request` can still be empty.
    std::function<std::optional<std::string>(const UniqueFd& client, const std::string& request,
                                             bool ended)>
        answer;
  };

  // A process can have two.
  static absl::StatusOr<std::unique_ptr<SocketServer>> Start(const char* thread, Protocol protocol);
  // Waits for a request that is being answered.
  ~SocketServer();

 private:
  explicit SocketServer(Protocol protocol) : protocol_(std::move(protocol)) {}

  absl::Status Listen();
  void Serve();
  bool IsStopping();

  const Protocol protocol_;
  std::mutex mutex_;  // For changing these two, and for reading them on any other thread.
  UniqueFd listener_;
  bool stopping_ = false;
  Thread thread_;
};

// Appends what one read gives, and returns its result.
ssize_t ReceiveMore(const UniqueFd& socket, std::string& text);

}  // namespace aclprof
