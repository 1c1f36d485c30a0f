#include "runtime/features/control/socket/control_socket.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/pid_namespace.h"

namespace aclprof {
namespace {

// Containers can share a network namespace and a pid, so the name has the pid's namespace too.
class SocketName {
 public:
  explicit SocketName(pid_t pid) {
    const std::string name = absl::StrCat("aclprof/", PidNamespace(), "/", pid);
    name.copy(address_.sun_path + 1, name.size());
    size_ = offsetof(sockaddr_un, sun_path) + 1 + name.size();
  }

  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t size() const { return size_; }

 private:
  sockaddr_un address_{.sun_family = AF_UNIX};
  socklen_t size_;
};

// Nobody, if the kernel will not say.
ucred PeerOf(const UniqueFd& socket) {
  ucred peer{.pid = 0, .uid = static_cast<uid_t>(-1)};
  socklen_t size = sizeof(peer);
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

std::string EncodeReply(const absl::StatusOr<std::string>& reply) {
  return static_cast<char>(reply.status().code()) +
         (reply.ok() ? *reply : std::string(reply.status().message())) + '\0';
}

absl::StatusOr<UniqueFd> ConnectTo(pid_t pid, int64_t timeout_ns) {
  const timeval timeout{.tv_sec = timeout_ns / kSecond};
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &timeout, sizeof(timeout));
  }
  if (const SocketName name(pid); connect(connection.get(), name.address(), name.size()) != 0) {
    if (errno != ECONNREFUSED) return FileError("connect to", absl::StrCat("process ", pid));
    if (getpgid(pid) < 0) return absl::NotFoundError(absl::StrCat("there is no process ", pid));
    return absl::UnavailableError(
        absl::StrCat("process ", pid,
                     " is not listening: it needs ACLPROF_CONTROL=on, and to have opened a device "
                     "or made a stamp"));
  }
  const ucred peer = PeerOf(connection);
  if (peer.pid != pid) {
    return absl::PermissionDeniedError(
        absl::StrCat("process ", peer.pid, " has taken the socket of process ", pid));
  }
  if (peer.uid != geteuid()) {
    return absl::PermissionDeniedError(
        absl::StrCat("process ", pid, " belongs to user ", peer.uid, ", who alone may control it"));
  }
  return connection;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SocketServer>> StartControlServer(ControlHandler handler) {
  const auto open = []() -> absl::StatusOr<UniqueFd> {
    const SocketName name(getpid());
    UniqueFd own(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (own && bind(own.get(), name.address(), name.size()) == 0) return own;
    return FileError("open", "the control socket");
  };
  auto answer = [handler = std::move(handler)](const UniqueFd& client, const std::string& request,
                                               bool ended) -> std::optional<std::string> {
    if (PeerOf(client).uid != geteuid()) {
      return EncodeReply(absl::PermissionDeniedError("only its own user may control it"));
    }
    if (!ended) return std::nullopt;
    return EncodeReply(handler(absl::StrSplit(request, '\0')));
  };
  return SocketServer::Start("aclprof-control", {open, std::move(answer)});
}

absl::StatusOr<std::string> AskProcess(pid_t pid, const std::vector<std::string>& words,
                                       int64_t timeout_ns) {
  const absl::StatusOr<UniqueFd> connection = ConnectTo(pid, timeout_ns);
  if (!connection.ok()) return connection.status();
  const std::string request = absl::StrJoin(words, absl::string_view("\0", 1));
  if (request.size() > SocketServer::kMaxRequestBytes)
    return absl::InvalidArgumentError("the request is too long");
  std::string reply;
  if (send(connection->get(), request.data(), request.size(), MSG_NOSIGNAL) ==
      std::ssize(request)) {
    shutdown(connection->get(), SHUT_WR);
    while (ReceiveMore(*connection, reply) > 0) continue;
  }
  if (reply.size() < 2 || reply.back() != '\0') {
    return absl::UnavailableError(absl::StrCat("process ", pid, " gave no answer"));
  }
  std::string text = reply.substr(1, reply.size() - 2);
  if (reply.front() == 0) return text;
  return absl::Status(static_cast<absl::StatusCode>(reply.front()), text);
}

}  // namespace aclprof
