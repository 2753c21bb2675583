#include "clients/cli/Client.h"

#include "clients/cli/Home.h"
#include "clients/cli/input/Git.h"

#include <oneapi/tbb/info.h>

namespace scevtrack::cli {

unsigned jobsOf(const Arguments &arguments) {
  return arguments.jobs ? *arguments.jobs : tbb::info::default_concurrency();
}

Client::Client(const Arguments &arguments, Storage storage)
    : threads(tbb::global_control::max_allowed_parallelism, jobsOf(arguments)),
      repository(arguments.repository), connection(connect(arguments, storage)),
      trackerStub(v1::Tracker::NewStub(connection.channel())) {}

std::string Client::runName(const std::string &name) {
  v1::RunRequest request;
  request.set_run(name);
  v1::Run run;
  if (name.empty() ||
      trackerStub->GetRun(newContext().get(), request, &run).error_code() != grpc::NOT_FOUND)
    return name;
  for (size_t end : {name.size(), name.rfind('@')})
    if (end != std::string::npos)
      if (std::optional<std::string> hash = resolveRevision(repository, name.substr(0, end)))
        return *hash + name.substr(end);
  return name;
}

Connection Client::connect(const Arguments &arguments, Storage storage) {
  if (!arguments.server.empty())
    return Connection(endpointOf(arguments));
  server::ServerConfig config{.jobs = jobsOf(arguments)};
  if (storage != Storage::None)
    config.database = databasePath(arguments, storage == Storage::Create);
  ownServer = std::make_unique<server::Server>(config);
  return Connection(ownServer->privateEndpoint());
}

} // namespace scevtrack::cli
