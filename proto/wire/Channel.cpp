#include "proto/wire/Channel.h"

#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>

#include <fstream>
#include <sstream>

namespace scevtrack {

namespace {

std::string readAuthorities(const std::string &file) {
  std::ostringstream pem;
  if (!file.empty() && (!(pem << std::ifstream(file).rdbuf()) ||
                        pem.view().find("-----BEGIN CERTIFICATE") == std::string::npos))
    throw Error(Error::InvalidArgument, "cannot read a PEM certificate from {}", file);
  return pem.str();
}

} // namespace

bool isLoopbackHost(const std::string &host) {
  in_addr ipv4{};
  return absl::AsciiStrToLower(host) == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ipv4) == 1 &&
          ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

bool isLocal(const std::string &address) {
  if (isSocket(address))
    return true;
  size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == 0 || colon == std::string::npos || address.find('/') != std::string::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port > std::numeric_limits<uint16_t>::max())
    throw Error(Error::InvalidArgument, "'{}' is neither HOST:PORT nor unix:PATH", address);
  return isLoopbackHost(address.substr(0, colon));
}

void keepGrpcUp() {
  if (!std::getenv("GRPC_VERBOSITY"))
    gpr_set_log_function([](gpr_log_func_args *) {});
  grpc_init();
}

Connection::Connection(Endpoint server) : endpoint(std::move(server)) {
  keepGrpcUp();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(limits::messageBytes);
  // gRPC would otherwise obey http_proxy, and hand the token to the proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Retrying keeps a copy of what was sent.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Notices a connection that was cut without a word.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, keepaliveMilliseconds);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, keepaliveTimeoutMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // DNS could otherwise supply settings, and each lookup would wait for them.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  bool isPlain =
      isLocal(endpoint.address) && (endpoint.authorities.empty() || isSocket(endpoint.address));
  sharedChannel = grpc::CreateCustomChannel(
      endpoint.address,
      isPlain ? grpc::InsecureChannelCredentials()
              : grpc::SslCredentials({readAuthorities(endpoint.authorities), "", ""}),
      arguments);
}

std::unique_ptr<grpc::ClientContext> Connection::newContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!endpoint.token.empty())
    context->AddMetadata(authorizationKey, bearer(endpoint.token));
  return context;
}

void Connection::check(const grpc::Status &status) const {
  if (status.ok())
    return;
  auto code = static_cast<Error::Code>(status.error_code());
  if (code == Error::Unavailable)
    throw Error(code, "no answer from the server at {}: {}", endpoint.address,
                status.error_message());
  throw Error(code, "{}", status.error_message());
}

} // namespace scevtrack
