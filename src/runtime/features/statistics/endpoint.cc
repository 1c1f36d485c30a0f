#include "runtime/features/statistics/endpoint.h"

#include <http_parser.h>
#include <netdb.h>
#include <sys/socket.h>

#include "absl/strings/str_cat.h"
#include "base/file.h"

namespace aclprof {
namespace {

absl::StatusOr<UniqueFd> BindFirstFree(const ListenAddress& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  for (uint32_t port = address.first_port;; ++port) {
    addrinfo* found = nullptr;
    if (getaddrinfo(address.host.c_str(), absl::StrCat(port).c_str(), &hints, &found) != 0) {
      return absl::InternalError(absl::StrCat("cannot use the address ", address.host));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    UniqueFd own(socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(own.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    // Two processes can both bind a port that neither listens on yet.
    if (own && bind(own.get(), found->ai_addr, found->ai_addrlen) == 0 &&
        listen(own.get(), 1) == 0) {
      return own;
    }
    if (errno != EADDRINUSE || port == address.last_port) {
      return FileError("listen on", absl::StrCat(address.host, " port ", port));
    }
  }
}

std::string HttpReply(const char* status, const std::string& body, bool with_body = true) {
  return absl::StrCat("HTTP/1.1 ", status,
                      "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8"
                      "\r\nConnection: close\r\nContent-Length: ",
                      body.size(), "\r\n\r\n", with_body ? absl::string_view(body) : "");
}

std::optional<std::string> AnswerHttp(const std::string& bytes,
                                      const std::function<std::string()>& text) {
  struct Request {
    std::string_view url;
    bool complete = false;
  } request;
  http_parser_settings settings{};
  settings.on_url = [](http_parser* parser, const char* at, size_t size) {
    static_cast<Request*>(parser->data)->url = {at, size};
    return 0;
  };
  settings.on_headers_complete = [](http_parser* parser) {
    static_cast<Request*>(parser->data)->complete = true;
    return 0;
  };
  http_parser parser{};
  http_parser_init(&parser, HTTP_REQUEST);
  parser.data = &request;
  http_parser_execute(&parser, &settings, bytes.data(), bytes.size());
  if (parser.http_errno != HPE_OK) return HttpReply("400 Bad Request", "This is not HTTP.\n");
  if (!request.complete) return std::nullopt;
  const bool gets = parser.method == HTTP_GET;
  if (!gets && parser.method != HTTP_HEAD) return HttpReply("501 Not Implemented", "Use GET.\n");
  if (request.url.substr(0, request.url.find('?')) == "/metrics")
    return HttpReply("200 OK", text(), gets);
  return HttpReply("404 Not Found", "The metrics are at /metrics.\n", gets);
}

}  // namespace

absl::StatusOr<std::unique_ptr<SocketServer>> StartEndpoint(const ListenAddress& address,
                                                            std::function<std::string()> text) {
  return SocketServer::Start(
      "aclprof-http",
      {[address] { return BindFirstFree(address); },
       [text = std::move(text)](const UniqueFd& /*client*/, const std::string& request,
                                bool /*ended*/) { return AnswerHttp(request, text); }});
}

}  // namespace aclprof
