// What every call passes through: the token check, and the translation of errors.
#pragma once

#include <grpcpp/server_context.h>

#include <functional>

namespace scevtrack::server {

class Gate {
public:
  explicit Gate(const std::string &token);

  /// Runs `handler` if the call bears the token. An exception becomes the call's status.
  grpc::Status admit(const grpc::ServerContext &context,
                     const std::function<void()> &handler) const;

private:
  /// Digests are compared, so that not even the token's length affects the time taken.
  std::string expectedDigest;
};

} // namespace scevtrack::server
