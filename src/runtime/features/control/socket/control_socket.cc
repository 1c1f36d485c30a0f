#include "runtime/features/control/socket/control_socket.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/clock.h"
#include "base/fork.h"
#include "base/guarded.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr size_t kMaxClients = 16;
constexpr size_t kMaxRequestBytes = 64 << 10;
constexpr int64_t kClientTimeoutNs = 5 * kSecond;
constexpr timeval kReplyTimeout{.tv_sec = 60};

constexpr int kLookAgainMs = 1000;

// The running server's. Relaxed: only a forked child reads it.
std::atomic<UniqueFd*> g_listener = nullptr;
// A child would otherwise keep its parent's socket alive.
const ResetInChild kCloseSocketInChild([] {
  if (UniqueFd* inherited = g_listener.exchange(nullptr, std::memory_order_relaxed))
    *inherited = {};
});

// Containers can share a network namespace and a pid, so the name has the pid's namespace too.
class SocketName {
 public:
  explicit SocketName(pid_t pid) {
    struct stat pids {};
    stat("/proc/self/ns/pid", &pids);
    const std::string name = absl::StrCat("aclprof/", pids.st_ino, "/", pid);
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

// Appends what one read gives, and returns its result.
ssize_t ReceiveMore(const UniqueFd& socket, std::string& text) {
  char buffer[4096];
  const ssize_t count = recv(socket.get(), buffer, sizeof(buffer), 0);
  if (count > 0) text.append(buffer, count);
  return count;
}

struct ControlClient {
  UniqueFd socket;  // Never blocks.
  int64_t deadline_ns = HostNs() + kClientTimeoutNs;
  std::string request;
  std::string unsent;

  // Reads or writes what it can. Returns whether there is more to do.
  bool Advance(const ControlHandler& handler) {
    if (!socket.is_unchanged()) return false;
    if (unsent.empty()) {
      const ssize_t count = ReceiveMore(socket, request);
      if (count != 0) return count > 0 ? request.size() <= kMaxRequestBytes : errno == EAGAIN;
      unsent = EncodeReply(handler(absl::StrSplit(request, '\0')));
      deadline_ns = HostNs() + kClientTimeoutNs;
      if (!socket.is_unchanged()) return false;
    }
    const ssize_t count = send(socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    return !unsent.erase(0, count).empty();
  }

  // Unlike a close alone, this also ends it for a child that was forked meanwhile.
  void Disconnect() {
    if (socket.is_unchanged()) shutdown(socket.get(), SHUT_RDWR);
    socket = {};
  }
};

// It never allocates, so that even without memory each client is answered or dropped.
using ControlClients = absl::InlinedVector<ControlClient, kMaxClients>;

void AcceptClient(int listener, ControlClients& clients) {
  ControlClient client{UniqueFd(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC))};
  if (!client.socket) return SleepNs(50 * kMillisecond);  // Out of descriptors: do not spin.
  if (PeerOf(client.socket).uid != geteuid()) {
    client.unsent = EncodeReply(absl::PermissionDeniedError("only its own user may control it"));
    client.Advance(nullptr);
    return client.Disconnect();
  }
  if (clients.size() == kMaxClients) {
    clients.front().Disconnect();
    clients.erase(clients.begin());
  }
  clients.push_back(std::move(client));
}

void ServeOnce(const UniqueFd& listener, ControlClients& clients, const ControlHandler& handler) {
  std::array<pollfd, kMaxClients + 1> waits{{{listener.get(), POLLIN}}};
  for (size_t i = 0; i < clients.size(); ++i) {
    waits[i + 1] = {clients[i].socket.get(),
                    clients[i].unsent.empty() ? short{POLLIN} : short{POLLOUT}};
  }
  poll(waits.data(), clients.size() + 1, kLookAgainMs);
  const int64_t now = HostNs();
  for (size_t i = 0; i < clients.size(); ++i) {
    ControlClient& client = clients[i];
    bool stays = waits[i + 1].revents == 0 && now < client.deadline_ns;
    if (waits[i + 1].revents != 0) Guarded([&] { stays = client.Advance(handler); }).IgnoreError();
    if (!stays) client.Disconnect();
  }
  const auto is_gone = [](const ControlClient& client) { return !client.socket; };
  clients.erase(std::remove_if(clients.begin(), clients.end(), is_gone), clients.end());
  if (waits[0].revents == POLLIN && listener.is_unchanged()) AcceptClient(listener.get(), clients);
}

absl::StatusOr<UniqueFd> ConnectTo(pid_t pid) {
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &kReplyTimeout, sizeof(kReplyTimeout));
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

absl::StatusOr<std::unique_ptr<ControlServer>> ControlServer::Start(ControlHandler handler) {
  std::unique_ptr<ControlServer> server(new ControlServer);
  RETURN_IF_ERROR(server->Listen());
  g_listener.store(&server->listener_, std::memory_order_relaxed);
  RETURN_IF_ERROR(server->thread_.Start(
      "aclprof-control", [&it = *server, handler = std::move(handler)] { it.Serve(handler); }));
  return server;
}

absl::Status ControlServer::Listen() {
  const SocketName name(getpid());
  UniqueFd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!listener || bind(listener.get(), name.address(), name.size()) != 0 ||
      listen(listener.get(), kMaxClients) != 0) {
    return FileError("open", "the control socket");
  }
  const std::lock_guard lock(mutex_);
  listener_ = std::move(listener);
  return absl::OkStatus();
}

void ControlServer::Serve(const ControlHandler& handler) {
  ControlClients clients;
  while (!IsStopping()) {
    const absl::Status status = Guarded([&] {
      if (!listener_.is_unchanged()) return Listen();
      ServeOnce(listener_, clients, handler);
      return absl::OkStatus();
    });
    if (!status.ok()) SleepNs(50 * kMillisecond);
  }
}

bool ControlServer::IsStopping() {
  const std::lock_guard lock(mutex_);
  return stopping_;
}

ControlServer::~ControlServer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (listener_.is_unchanged()) shutdown(listener_.get(), SHUT_RDWR);  // This ends its poll.
  }
  thread_.Join(Ticker::kUntilWoken);
  g_listener.store(nullptr, std::memory_order_relaxed);
}

absl::StatusOr<std::string> AskProcess(pid_t pid, const std::vector<std::string>& words) {
  const absl::StatusOr<UniqueFd> connection = ConnectTo(pid);
  if (!connection.ok()) return connection.status();
  const std::string request = absl::StrJoin(words, absl::string_view("\0", 1));
  if (request.size() > kMaxRequestBytes)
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
