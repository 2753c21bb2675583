// The server, whether it runs for years or inside one command.
#pragma once

#include "proto/wire/Channel.h"
#include "scevtrack/v1/results.pb.h"
#include "server/http/Listener.h"

namespace scevtrack::server {

struct ServerConfig {
  /// None for a server that can only analyse.
  std::optional<std::filesystem::path> database = std::nullopt;
  /// The most modules that the server's own worker analyses at once for one request. 0 leaves all
  /// work to workers that dial in.
  unsigned jobs = 0;
  /// None for a server without a dashboard.
  std::optional<HttpConfig> http = std::nullopt;

  // The rest is for a server that others use. It resumes the runs that were interrupted.

  /// HOST:PORT, where port 0 picks a free one, or unix:PATH.
  std::string address = {};
  /// See Tokens.h. On loopback it is made if it is missing.
  std::filesystem::path tokenFile = {};
  bool publicRead = false;
  /// Required beyond loopback.
  std::optional<Certificate> certificate = std::nullopt;
};

/// Serves from construction to destruction. Runs that are unfinished by then stay INCOMPLETE.
class Server {
public:
  explicit Server(const ServerConfig &config);
  ~Server();

  /// Lets the worker for a run start while its modules are uploaded. Requires a database. Throws
  /// if the options are bad.
  void expectRun(const v1::Options &options);

  /// A socket and an admin's token, which are for this process and its workers alone.
  const Endpoint &privateEndpoint() const;
  /// With the port filled in.
  const std::string &address() const;
  /// Empty if there is no dashboard.
  std::string dashboardUrl() const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
};

} // namespace scevtrack::server
