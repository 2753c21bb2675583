#include "server/Gate.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"

#include <openssl/crypto.h>
#include <spdlog/spdlog.h>

namespace scevtrack::server {

Gate::Gate(const std::string &token) : expectedDigest(sha256(bearer(token))) {}

grpc::Status Gate::admit(const grpc::ServerContext &context,
                         const std::function<void()> &handler) const {
  auto header = context.client_metadata().find(authorizationKey);
  if (header == context.client_metadata().end())
    return {grpc::UNAUTHENTICATED, "the call has no token"};
  std::string digest = sha256({header->second.data(), header->second.size()});
  if (CRYPTO_memcmp(digest.data(), expectedDigest.data(), digest.size()) != 0)
    return {grpc::UNAUTHENTICATED, "the server does not accept this token"};

  // A status travels in a header, and gRPC refuses headers over 8 KiB even after tripling each
  // byte that is not ASCII.
  auto status = [](auto code, std::string_view message) {
    return grpc::Status(static_cast<grpc::StatusCode>(code), toUtf8(message.substr(0, 2000)));
  };
  try {
    handler();
    return grpc::Status::OK;
  } catch (const Error &error) {
    if (!error.blamesRequest() && error.code() != Error::Cancelled)
      spdlog::error("{}", error.what());
    return status(error.code(), error.what());
  } catch (const std::exception &error) {
    spdlog::error("{}", error.what());
    return status(grpc::INTERNAL, error.what());
  }
}

} // namespace scevtrack::server
