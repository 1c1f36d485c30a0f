#include "base/socket_server.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "absl/container/inlined_vector.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/guarded.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr size_t kMaxClients = 16;
constexpr int64_t kClientTimeoutNs = 5 * kSecond;
constexpr int kLookAgainMs = 1000;

// The running servers'. Relaxed: only a forked child reads through them.
constinit std::array<std::atomic<UniqueFd*>, 2> g_listeners{};
// A child would otherwise keep its parent's sockets alive.
const ResetInChild kCloseSocketsInChild([] {
  for (std::atomic<UniqueFd*>& slot : g_listeners) {
    if (UniqueFd* inherited = slot.exchange(nullptr, std::memory_order_relaxed)) *inherited = {};
  }
});

void ReplaceListener(UniqueFd* from, UniqueFd* to) {
  for (std::atomic<UniqueFd*>& slot : g_listeners) {
    UniqueFd* expected = from;
    if (slot.compare_exchange_strong(expected, to, std::memory_order_relaxed)) return;
  }
}

struct SocketClient {
  UniqueFd socket;  // Never blocks.
  int64_t deadline_ns = HostNs() + kClientTimeoutNs;
  std::string request;
  std::string unsent;

  // Reads or writes what it can. Returns whether there is more to do.
  bool Advance(const SocketServer::Protocol& protocol) {
    if (!socket.is_unchanged()) return false;
    if (unsent.empty()) {
      const ssize_t count = ReceiveMore(socket, request);
      if (count < 0 && errno != EAGAIN) return false;
      unsent = protocol.answer(socket, request, count == 0).value_or("");
      if (unsent.empty()) return count != 0 && request.size() <= SocketServer::kMaxRequestBytes;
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
using SocketClients = absl::InlinedVector<SocketClient, kMaxClients>;

void AcceptClient(int listener, SocketClients& clients, const SocketServer::Protocol& protocol) {
  SocketClient client{UniqueFd(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC))};
  if (!client.socket) return SleepNs(50 * kMillisecond);  // Out of descriptors: do not spin.
  bool stays = false;
  Guarded([&] { stays = client.Advance(protocol); }).IgnoreError();
  if (!stays) return client.Disconnect();
  if (clients.size() == kMaxClients) {
    clients.front().Disconnect();
    clients.erase(clients.begin());
  }
  clients.push_back(std::move(client));
}

void ServeOnce(const UniqueFd& listener, SocketClients& clients,
               const SocketServer::Protocol& protocol) {
  std::array<pollfd, kMaxClients + 1> waits{{{listener.get(), POLLIN}}};
  for (size_t i = 0; i < clients.size(); ++i) {
    waits[i + 1] = {clients[i].socket.get(),
                    clients[i].unsent.empty() ? short{POLLIN} : short{POLLOUT}};
  }
  poll(waits.data(), clients.size() + 1, kLookAgainMs);
  const int64_t now = HostNs();
  for (size_t i = 0; i < clients.size(); ++i) {
    SocketClient& client = clients[i];
    bool stays = waits[i + 1].revents == 0 && now < client.deadline_ns;
    if (waits[i + 1].revents != 0) Guarded([&] { stays = client.Advance(protocol); }).IgnoreError();
    if (!stays) client.Disconnect();
  }
  const auto is_gone = [](const SocketClient& client) { return !client.socket; };
  clients.erase(std::remove_if(clients.begin(), clients.end(), is_gone), clients.end());
  if (waits[0].revents == POLLIN && listener.is_unchanged())
    AcceptClient(listener.get(), clients, protocol);
}

}  // namespace

ssize_t ReceiveMore(const UniqueFd& socket, std::string& text) {
  char buffer[4096];
  const ssize_t count = recv(socket.get(), buffer, sizeof(buffer), 0);
  if (count > 0) text.append(buffer, count);
  return count;
}

absl::StatusOr<std::unique_ptr<SocketServer>> SocketServer::Start(const char* thread,
                                                                  Protocol protocol) {
  std::unique_ptr<SocketServer> server(new SocketServer(std::move(protocol)));
  RETURN_IF_ERROR(server->Listen());
  ReplaceListener(nullptr, &server->listener_);
  RETURN_IF_ERROR(server->thread_.Start(thread, [&it = *server] { it.Serve(); }));
  return server;
}

absl::Status SocketServer::Listen() {
  ASSIGN_OR_RETURN(UniqueFd listener, protocol_.open());
  if (listen(listener.get(), kMaxClients) != 0) return FileError("listen on", "a socket");
  const std::lock_guard lock(mutex_);
  listener_ = std::move(listener);
  return absl::OkStatus();
}

void SocketServer::Serve() {
  SocketClients clients;
  while (!IsStopping()) {
    const absl::Status status = Guarded([&] {
      if (!listener_.is_unchanged()) return Listen();
      ServeOnce(listener_, clients, protocol_);
      return absl::OkStatus();
    });
    if (!status.ok()) SleepNs(50 * kMillisecond);
  }
}

bool SocketServer::IsStopping() {
  const std::lock_guard lock(mutex_);
  return stopping_;
}

SocketServer::~SocketServer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (listener_.is_unchanged()) shutdown(listener_.get(), SHUT_RDWR);  // This ends its poll.
  }
  thread_.Join(Ticker::kUntilWoken);
  ReplaceListener(&listener_, nullptr);
}

}  // namespace aclprof
