#include "clients/cli/Client.h"

#include "clients/cli/Home.h"

#include <oneapi/tbb/info.h>

namespace scevtrack::cli {

unsigned jobsOf(const Arguments &arguments) {
  return arguments.jobs ? *arguments.jobs : tbb::info::default_concurrency();
}

Client::Client(const Arguments &arguments, Storage storage)
    : connection(connect(arguments, storage)),
      trackerStub(v1::Tracker::NewStub(connection.channel())) {}

Connection Client::connect(const Arguments &arguments, Storage storage) {
  if (!arguments.server.empty()) {
    requireLocalAddress(arguments.server);
    return {arguments.server, clientToken(arguments)};
  }
  server::ServerConfig config;
  config.token = server::newToken();
  config.jobs = jobsOf(arguments);
  if (storage != Storage::None)
    config.database = databasePath(arguments, storage == Storage::Create);
  ownServer = std::make_unique<server::Server>(config);
  return {ownServer->address(), config.token};
}

} // namespace scevtrack::cli
