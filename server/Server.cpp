#include "server/Server.h"

#include "proto/wire/Commands.h"
#include "proto/wire/Limits.h"
#include "server/OperationsService.h"
#include "server/TrackerService.h"
#include "server/Validation.h"
#include "server/dispatch/DispatchService.h"
#include "worker/host/Files.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

namespace scevtrack::server {
namespace {

constexpr size_t shortestTokenOnNetwork = 20;

bool isOnNetwork(const ServerConfig &config) {
  return (!config.address.empty() && !isLocal(config.address)) ||
         (config.http && !isLocal(config.http->address));
}

/// Refuses what would be unsafe, before anything is opened.
void prepareAccess(const ServerConfig &config) {
  if (isOnNetwork(config) && !config.certificate)
    throw Error(Error::InvalidArgument,
                "beyond loopback, only `serve` with --tls-cert and --tls-key may listen");
  if (config.tokenFile.empty() || exists(config.tokenFile))
    return;
  if (isOnNetwork(config))
    throw Error(Error::InvalidArgument,
                "beyond loopback, the server needs tokens, and {} does not exist; `scevtrack token "
                "add` makes them",
                config.tokenFile.string());
  startTokens(config.tokenFile);
}

std::shared_ptr<grpc::ServerCredentials> credentialsFor(const std::string &address,
                                                        const ServerConfig &config, Gate &gate) {
  std::shared_ptr<grpc::ServerCredentials> credentials;
  if (config.certificate && !isSocket(address)) {
    grpc::SslServerCredentialsOptions tls;
    tls.pem_key_cert_pairs.push_back({host::readFile(config.certificate->keyFile),
                                      host::readFile(config.certificate->chainFile)});
    credentials = grpc::SslServerCredentials(tls);
  } else {
    // On the wire these are the same as none, but they can carry a sentry.
    credentials = grpc::experimental::LocalServerCredentials(isSocket(address) ? UDS : LOCAL_TCP);
  }
  credentials->SetAuthMetadataProcessor(gate.sentry());
  return credentials;
}

void setLimits(grpc::ServerBuilder &builder) {
  builder.SetMaxReceiveMessageSize(limits::messageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(4 * limits::messageBytes));
  // gRPC checks a message's size only once it has inflated it.
  for (grpc_compression_algorithm algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP})
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             static_cast<int>(limits::callsOnConnection));
  // Notices a worker that is frozen or cut off, which its own watchdog cannot.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, keepaliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, keepaliveTimeoutMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             keepaliveMilliseconds / 2);
}

} // namespace

struct Server::Parts {
  explicit Parts(const ServerConfig &config)
      : jobs(config.jobs),
        keyring({{own.token, v1::ADMIN, ""}, {workers.token, v1::WORKER, ""}}, config.tokenFile,
                isOnNetwork(config) ? shortestTokenOnNetwork : 1),
        gate(keyring, config.publicRead),
        dispatcher(workers, config.jobs, /*isShared=*/!config.address.empty() || config.http),
        archive(config.database ? std::make_unique<Archive>(*config.database, dispatcher)
                                : nullptr),
        tracker(gate, dispatcher, config.jobs, archive.get()),
        operations(gate, dispatcher, archive.get()), dispatch(gate, dispatcher) {}

  ~Parts() {
    dispatcher.stop();
    listener.reset();
    if (server)
      server->Shutdown(std::chrono::system_clock::now());
  }

  // An abstract socket leaves no file behind. Anyone can dial it, but no one else has its tokens.
  const Endpoint own{"unix-abstract:scevtrack-" + newToken().substr(0, 24), newToken()};
  const Endpoint workers{own.address, newToken()};
  const unsigned jobs;
  Keyring keyring;
  Gate gate;
  Dispatcher dispatcher;
  std::unique_ptr<Archive> archive;
  TrackerService tracker;
  OperationsService operations;
  DispatchService dispatch;
  std::string address;
  std::unique_ptr<grpc::Server> server;
  std::optional<Listener> listener;
};

Server::Server(const ServerConfig &config) {
  prepareAccess(config);
  parts = std::make_unique<Parts>(config);
  const std::string &address = config.address;

  keepGrpcUp();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(parts->own.address,
                           credentialsFor(parts->own.address, config, parts->gate));
  if (!address.empty())
    builder.AddListeningPort(address, credentialsFor(address, config, parts->gate), &port);
  setLimits(builder);
  // By default another process could bind the same port and be sent the token.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.RegisterService(&parts->tracker)
      .RegisterService(&parts->operations)
      .RegisterService(&parts->dispatch);
  parts->server = builder.BuildAndStart();
  if (!parts->server)
    throw Error(Error::InvalidArgument, "cannot listen on {}; is it in use?", address);
  parts->address = address.empty() || isSocket(address)
                       ? address
                       : address.substr(0, address.rfind(':') + 1) + std::to_string(port);

  if (std::optional<HttpConfig> http = config.http) {
    if (!address.empty())
      http->reach = shellOption("--server", publicName(parts->address, config.certificate));
    // Not in-process, which would go round the sentry.
    parts->listener.emplace(*http, config.certificate,
                            Connection({parts->own.address, ""}).channel());
  }
  if (!address.empty() && parts->archive)
    parts->archive->runner.resumeInterrupted();
}

Server::~Server() = default;

void Server::expectRun(const v1::Options &options) {
  parts->archive->runner.expect(completeOptions(options, parts->jobs));
}

const Endpoint &Server::privateEndpoint() const { return parts->own; }

const std::string &Server::address() const { return parts->address; }

std::string Server::dashboardUrl() const { return parts->listener ? parts->listener->url() : ""; }

} // namespace scevtrack::server
