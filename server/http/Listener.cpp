#include "server/http/Listener.h"

#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"
#include "server/http/Gateway.h"

#include <absl/strings/numbers.h>
#include <httplib.h>

namespace scevtrack::server {
namespace {

constexpr size_t requestBytes = size_t{1} << 20;
constexpr size_t threads = 16;

/// Of HOST or HOST:PORT.
std::string hostOf(const std::string &authority) {
  return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

/// Runs before the body is read.
httplib::Server::HandlerResponse screen(const std::optional<Certificate> &certificate,
                                        const httplib::Request &request,
                                        httplib::Response &response) {
  size_t length = 0;
  std::string host = hostOf(request.get_header_value("Host"));
  // A web page can point a name of its own at this machine, but cannot hide that name. The port may
  // be that of a tunnel.
  if (request.get_header_value_count("Host") != 1 ||
      !(isLoopbackHost(host) || (certificate && certificate->isFor(host))))
    refuse(response, 403, "the Host header does not name this server");
  // The library would read a chunked or compressed body whatever its size.
  else if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
           (request.method != "GET" && request.method != "HEAD" &&
            !absl::SimpleAtoi(request.get_header_value("Content-Length"), &length)))
    refuse(response, 411, "a request needs a Content-Length, and no encoding");
  else if (length > requestBytes)
    refuse(response, 413, "a request over HTTP may have 1 MiB at most");
  else
    return httplib::Server::HandlerResponse::Unhandled;
  return httplib::Server::HandlerResponse::Handled;
}

/// Returns the port.
int bindTo(httplib::Server &server, const HttpConfig &config) {
  std::string host = hostOf(config.address);
  uint32_t port = 0;
  if (host == config.address || !absl::SimpleAtoi(config.address.substr(host.size() + 1), &port) ||
      port > std::numeric_limits<uint16_t>::max())
    throw Error(Error::InvalidArgument, "the dashboard needs HOST:PORT, not '{}'", config.address);
  if (host.starts_with('['))
    host = host.substr(1, host.size() - 2);

  int socket = -1;
  // By default another process could bind the same port and be sent the token.
  server.set_socket_options([&socket](int created) {
    int on = 1;
    setsockopt(socket = created, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  int bound = -1;
  if (port != 0 && server.bind_to_port(host, port))
    bound = port;
  else if (port == 0 || config.mayMove)
    bound = server.bind_to_any_port(host);
  server.set_socket_options(nullptr);
  // The library's own backlog is 5.
  if (bound < 0 || listen(socket, SOMAXCONN) != 0)
    throw Error(Error::InvalidArgument, "cannot listen on {}; is it in use?", config.address);
  return bound;
}

} // namespace

Listener::Listener(const HttpConfig &config, const std::optional<Certificate> &certificate,
                   std::shared_ptr<grpc::Channel> channel)
    : server(certificate ? std::make_unique<httplib::SSLServer>(certificate->chainFile.c_str(),
                                                                certificate->keyFile.c_str())
                         : std::make_unique<httplib::Server>()) {
  server->new_task_queue = [] { return new httplib::ThreadPool(threads); };
  // An idle connection would hold a thread, and a refused body would be read as the next request.
  server->set_keep_alive_max_count(1);
  // A browser keeps a spare connection, for which stopping would wait.
  server->set_keep_alive_timeout(1);
  server->set_tcp_nodelay(true);
  server->set_payload_max_length(requestBytes);
  server->set_pre_routing_handler(std::bind_front(screen, certificate));
  server->set_default_headers({{"Cache-Control", "no-store"},
                               {"Referrer-Policy", "no-referrer"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"X-Frame-Options", "DENY"}});
  addRoutes(*server, std::move(channel), config.reach);
  std::string bound = fmt::format("{}:{}", hostOf(config.address), bindTo(*server, config));
  location =
      fmt::format("{}://{}/", certificate ? "https" : "http", publicName(bound, certificate));

  auto ended = std::make_shared<std::atomic<bool>>();
  thread = std::jthread([this, ended] {
    server->listen_after_bind();
    *ended = true;
  });
  // Until then it cannot be stopped.
  while (!server->is_running() && !*ended)
    std::this_thread::yield();
}

Listener::~Listener() { server->stop(); }

} // namespace scevtrack::server
