// The HTTP server: where it listens, whom it answers, and how much it reads.
#pragma once

#include <grpcpp/channel.h>

#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace scevtrack::server {

struct HttpConfig {
  /// HOST:PORT on loopback, where port 0 picks a free one.
  std::string address;
  /// Take a free port if that one is in use.
  bool mayMove = false;
  /// See `dashboardPage`.
  std::string reach;
};

/// Serves the dashboard and its API from construction to destruction.
class Listener {
public:
  /// `channel` leads to the gRPC services.
  Listener(const HttpConfig &config, std::shared_ptr<grpc::Channel> channel);
  ~Listener();

  /// "http://HOST:PORT/"
  const std::string &url() const { return location; }

private:
  std::unique_ptr<httplib::Server> server;
  std::string location;
  std::jthread thread;
};

} // namespace scevtrack::server
