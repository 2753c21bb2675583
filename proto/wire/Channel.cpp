#include "proto/wire/Channel.h"

#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <arpa/inet.h>
#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>

namespace scevtrack {

void requireLocalAddress(const std::string &address) {
  if (address.starts_with("unix:") || address.starts_with("unix-abstract:"))
    return;
  size_t colon = address.rfind(':');
  if (colon == std::string::npos)
    throw Error(Error::InvalidArgument, "'{}' is neither HOST:PORT nor unix:PATH", address);
  std::string host = address.substr(0, colon);
  in_addr ipv4{};
  if (host == "localhost" || host == "[::1]" ||
      (inet_pton(AF_INET, host.c_str(), &ipv4) == 1 &&
       ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET))
    return;
  throw Error(Error::InvalidArgument,
              "'{}' is not a loopback address, and connections are not encrypted; "
              "reach another machine through a tunnel such as ssh -L",
              address);
}

void keepGrpcUp() { grpc_init(); }

Connection::Connection(const std::string &address, std::string token)
    : address(address), token(std::move(token)) {
  requireLocalAddress(address);
  keepGrpcUp();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(limits::messageBytes);
  // gRPC would otherwise obey http_proxy, and hand the token to the proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Retrying keeps a copy of what was sent.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  sharedChannel = grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

std::unique_ptr<grpc::ClientContext> Connection::newContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->AddMetadata(authorizationKey, bearer(token));
  return context;
}

void Connection::check(const grpc::Status &status) const {
  if (status.ok())
    return;
  auto code = static_cast<Error::Code>(status.error_code());
  if (code == Error::Unavailable)
    throw Error(code, "no answer from the server at {}: {}", address, status.error_message());
  throw Error(code, "{}", status.error_message());
}

} // namespace scevtrack
