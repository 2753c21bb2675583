// How clients and workers reach a server.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>

namespace scevtrack {

/// A token is passed to child processes in this variable, never on a command line.
inline constexpr const char *tokenVariable = "SCEVTRACK_TOKEN";
inline constexpr const char *authorizationKey = "authorization";

inline std::string bearer(const std::string &token) { return "Bearer " + token; }

/// Throws unless `address` is a Unix socket or HOST:PORT on loopback. There is no TLS, so neither
/// tokens nor modules may leave the machine.
void requireLocalAddress(const std::string &address);

/// Keeps gRPC up until the process ends. Its global shutdown waits ten seconds for an idle poller
/// whenever a write has recently had to wait.
void keepGrpcUp();

class Connection {
public:
  Connection(const std::string &address, std::string token);

  const std::shared_ptr<grpc::Channel> &channel() const { return sharedChannel; }
  /// A context for one call, with the token in it.
  std::unique_ptr<grpc::ClientContext> newContext() const;
  /// Throws an Error with the status's code, unless it is OK.
  void check(const grpc::Status &status) const;

private:
  std::string address;
  std::string token;
  std::shared_ptr<grpc::Channel> sharedChannel;
};

} // namespace scevtrack
