#include "server/Server.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Channel.h"
#include "proto/wire/Commands.h"
#include "proto/wire/Limits.h"
#include "server/TrackerService.h"
#include "server/dispatch/DispatchService.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <unistd.h>

namespace scevtrack::server {

struct Server::Parts {
  explicit Parts(const ServerConfig &config)
      : gate(config.token), dispatcher(config.token, config.jobs),
        tracker(gate, dispatcher, config.jobs, config.database),
        dispatch(gate, dispatcher, /*shared=*/!config.address.empty() || config.http) {}

  Gate gate;
  Dispatcher dispatcher;
  TrackerService tracker;
  DispatchService dispatch;
  std::string address;
  std::unique_ptr<grpc::Server> server;
  std::optional<Listener> listener;
};

Server::Server(const ServerConfig &config) {
  // An abstract socket leaves no file behind. Anyone can dial it, but no one else has the token.
  std::string address = config.address.empty()
                            ? "unix-abstract:scevtrack-" + newToken().substr(0, 24)
                            : config.address;
  requireLocalAddress(address);
  parts = std::make_unique<Parts>(config);

  keepGrpcUp();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.SetMaxReceiveMessageSize(limits::messageBytes);
  // By default another process could bind the same port and be sent the token.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Notices a worker that is frozen, which its own watchdog cannot.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.RegisterService(&parts->tracker);
  builder.RegisterService(&parts->dispatch);
  parts->server = builder.BuildAndStart();
  if (!parts->server)
    throw Error(Error::InvalidArgument, "cannot listen on {}; is it in use?", address);

  if (!address.starts_with("unix"))
    address = address.substr(0, address.rfind(':') + 1) + std::to_string(port);
  parts->address = address;
  parts->dispatcher.setAddress(address);
  if (std::optional<HttpConfig> http = config.http) {
    if (!config.address.empty())
      http->reach = shellOption("--server", address);
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(limits::messageBytes);
    parts->listener.emplace(*http, parts->server->InProcessChannel(arguments));
  }
}

Server::~Server() {
  parts->dispatcher.stop();
  parts->listener.reset();
  parts->server->Shutdown(std::chrono::system_clock::now());
}

const std::string &Server::address() const { return parts->address; }

std::string Server::dashboardUrl() const { return parts->listener ? parts->listener->url() : ""; }

std::string newToken() {
  std::string bytes(32, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw Error(Error::Internal, "the kernel gives no random bytes for a token");
  return toHex(bytes);
}

} // namespace scevtrack::server
