#include "runtime/features/control/socket/control_socket.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/clock.h"
#include "base/fork.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr size_t kMaxClients = 16;
constexpr size_t kMaxRequestBytes = 64 << 10;
constexpr int64_t kClientTimeoutNs = 5 * kSecond;
constexpr timeval kReplyTimeout{.tv_sec = 60};

// The running server's descriptors. Relaxed: only a forked child reads them.
std::array<std::atomic<int>, 2> g_server_fds = {-1, -1};
// A child would otherwise keep its parent's socket alive.
const ResetInChild kCloseSocketInChild([] {
  for (std::atomic<int>& fd : g_server_fds) {
    const UniqueFd inherited(fd.exchange(-1, std::memory_order_relaxed));
  }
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
    if (unsent.empty()) {
      const ssize_t count = ReceiveMore(socket, request);
      if (count != 0) return count > 0 ? request.size() <= kMaxRequestBytes : errno == EAGAIN;
      unsent = EncodeReply(handler(absl::StrSplit(request, '\0')));
      deadline_ns = HostNs() + kClientTimeoutNs;
    }
    const ssize_t count = send(socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    return !unsent.erase(0, count).empty();
  }

  // Unlike a close alone, this also ends it for a child that was forked meanwhile.
  void Disconnect() {
    shutdown(socket.get(), SHUT_RDWR);
    socket = {};
  }
};

void AcceptClient(int listener, std::deque<ControlClient>& clients) {
  ControlClient client{UniqueFd(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC))};
  if (!client.socket) return SleepNs(50 * kMillisecond);  // Out of descriptors: do not spin.
  if (PeerOf(client.socket).uid != geteuid()) {
    client.unsent = EncodeReply(absl::PermissionDeniedError("only its own user may control it"));
    client.Advance(nullptr);
    return client.Disconnect();
  }
  if (clients.size() == kMaxClients) {
    clients.front().Disconnect();
    clients.pop_front();
  }
  clients.push_back(std::move(client));
}

void ServeClients(int listener, int stop, const ControlHandler& handler) {
  std::deque<ControlClient> clients;
  for (;;) {
    std::vector<pollfd> waits = {{stop, POLLIN}, {listener, POLLIN}};
    for (const ControlClient& client : clients) {
      waits.push_back(
          {client.socket.get(), client.unsent.empty() ? short{POLLIN} : short{POLLOUT}});
    }
    poll(waits.data(), waits.size(), clients.empty() ? -1 : 1000);
    // The listener fails only if the program has closed it.
    if (waits[0].revents != 0 || (waits[1].revents & ~POLLIN) != 0) return;
    const int64_t now = HostNs();
    for (size_t i = 0; i < clients.size(); ++i) {
      ControlClient& client = clients[i];
      const bool stays =
          waits[i + 2].revents != 0 ? client.Advance(handler) : now < client.deadline_ns;
      if (!stays) client.Disconnect();
    }
    std::erase_if(clients, [](const ControlClient& client) { return !client.socket; });
    if (waits[1].revents != 0) AcceptClient(listener, clients);
  }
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
  server->stop_ = UniqueFd(eventfd(0, EFD_CLOEXEC));
  server->listener_ = UniqueFd(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int stop = server->stop_.get();
  const int listener = server->listener_.get();
  g_server_fds[0].store(stop, std::memory_order_relaxed);
  g_server_fds[1].store(listener, std::memory_order_relaxed);
  const SocketName name(getpid());
  if (stop < 0 || listener < 0 || bind(listener, name.address(), name.size()) != 0 ||
      listen(listener, kMaxClients) != 0) {
    return FileError("open", "the control socket");
  }
  RETURN_IF_ERROR(server->thread_.Start(
      "aclprof-control",
      [listener, stop, handler = std::move(handler)] { ServeClients(listener, stop, handler); }));
  return server;
}

ControlServer::~ControlServer() {
  eventfd_write(stop_.get(), 1);
  thread_.Join(Ticker::kUntilWoken);
  for (std::atomic<int>& fd : g_server_fds) fd.store(-1, std::memory_order_relaxed);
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
