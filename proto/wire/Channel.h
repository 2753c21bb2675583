// How clients and workers reach a server.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>

namespace scevtrack {

/// A token is given in this variable or in a file, never on a command line.
inline constexpr const char *tokenVariable = "SCEVTRACK_TOKEN";
inline constexpr const char *authorizationKey = "authorization";

inline std::string bearer(const std::string &token) { return "Bearer " + token; }

/// How often an idle connection is probed, and how long the answer may take.
inline constexpr int keepaliveMilliseconds = 20'000;
inline constexpr int keepaliveTimeoutMilliseconds = 60'000;

inline bool isSocket(std::string_view address) {
  return address.starts_with("unix:") || address.starts_with("unix-abstract:");
}
bool isLoopbackHost(const std::string &host);
/// Whether it is a Unix socket or on loopback. Throws unless it is a socket or HOST:PORT.
bool isLocal(const std::string &address);

/// Keeps gRPC up until the process ends. Its global shutdown waits ten seconds for an idle poller
/// whenever a write has recently had to wait. gRPC's own log goes nowhere, unless $GRPC_VERBOSITY
/// is set.
void keepGrpcUp();

struct Endpoint {
  std::string address;
  /// Empty for none.
  std::string token;
  /// A PEM file of the certificates to trust. Without one, a local address is reached without TLS,
  /// and any other with the system's.
  std::string authorities = {};
};

class Connection {
public:
  explicit Connection(Endpoint server);

  const std::shared_ptr<grpc::Channel> &channel() const { return sharedChannel; }
  /// A context for one call, with the token in it.
  std::unique_ptr<grpc::ClientContext> newContext() const;
  /// Throws an Error with the status's code, unless it is OK.
  void check(const grpc::Status &status) const;

private:
  Endpoint endpoint;
  std::shared_ptr<grpc::Channel> sharedChannel;
};

} // namespace scevtrack
