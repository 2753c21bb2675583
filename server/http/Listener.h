// The HTTP server: where it listens, whom it answers, and how much it reads.
#pragma once

#include "server/access/Certificate.h"

#include <grpcpp/channel.h>

#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace scevtrack::server {

struct HttpConfig {
  /// HOST:PORT, where port 0 picks a free one.
  std::string address;
  /// Take a free port if that one is in use.
  bool mayMove = false;
  /// See `dashboardPage`.
  std::string reach;
};

/// Serves the dashboard and its API from construction to destruction.
class Listener {
public:
  /// `channel` leads to the gRPC services. With a certificate it speaks HTTPS, and answers to its
  /// names too.
  Listener(const HttpConfig &config, const std::optional<Certificate> &certificate,
           std::shared_ptr<grpc::Channel> channel);
  ~Listener();

  /// Such as "http://HOST:PORT/".
  const std::string &url() const { return location; }

private:
  std::unique_ptr<httplib::Server> server;
  std::string location;
  std::jthread thread;
};

} // namespace scevtrack::server
