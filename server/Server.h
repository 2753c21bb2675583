// The gRPC server, whether it runs for years or inside one command.
#pragma once

#include "server/http/Listener.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace scevtrack::server {

struct ServerConfig {
  /// HOST:PORT on loopback, where port 0 picks a free one, or unix:PATH. Empty for a socket that is
  /// private to this process and its workers.
  std::string address;
  std::string token;
  /// None for a server that can only analyse.
  std::optional<std::filesystem::path> database;
  /// The most modules that the server's own worker analyses at once for one request. 0 leaves all
  /// work to workers that dial in.
  unsigned jobs = 0;
  /// None for a server without a dashboard.
  std::optional<HttpConfig> http = std::nullopt;
};

/// Serves from construction to destruction. Runs that are unfinished by then stay INCOMPLETE.
class Server {
public:
  explicit Server(const ServerConfig &config);
  ~Server();

  /// With the port filled in.
  const std::string &address() const;
  /// Empty if there is no dashboard.
  std::string dashboardUrl() const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
};

/// 256 random bits, in hexadecimal.
std::string newToken();

} // namespace scevtrack::server
