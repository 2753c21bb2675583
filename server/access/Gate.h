// What every call passes through: the check of its token, the limit on calls, and the translation
// of errors.
#pragma once

#include "scevtrack/v1/operations.pb.h"
#include "server/access/Keyring.h"

#include <grpcpp/security/auth_metadata_processor.h>
#include <grpcpp/server_context.h>

#include <functional>

namespace scevtrack::server {

/// Thread-safe.
class Gate {
public:
  /// With `publicRead`, a call without a token has the role READ.
  Gate(Keyring &keyring, bool publicRead) : keyring(keyring), publicRead(publicRead) {}

  /// For the credentials of each port. It holds a call against its method's role as soon as the
  /// headers have come, so no handler can forget to, and no stranger's message is read.
  std::shared_ptr<grpc::AuthMetadataProcessor> sentry();
  /// For a request that needs more than its method does. Throws unless the caller has the role.
  void require(const grpc::ServerContext &context, v1::Role role);

  /// Runs a call's handler, unless there are too many. An exception becomes the call's status.
  grpc::Status serve(const std::function<void()> &handler);

  void describe(v1::Activity &activity);

private:
  class Sentry;

  template <class Metadata> grpc::Status judge(const Metadata &metadata, v1::Role needed);
  grpc::Status counted(grpc::Status status);

  Keyring &keyring;
  const bool publicRead;
  std::atomic<uint32_t> inProgress = 0;
  std::array<std::atomic<uint64_t>, grpc::UNAUTHENTICATED + 1> outcomes{};
};

} // namespace scevtrack::server
