// The long-running commands.
#include "clients/cli/Client.h"
#include "clients/cli/Home.h"
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"
#include "server/Installation.h"
#include "server/dispatch/WorkerProcess.h"

#include <spdlog/spdlog.h>

namespace scevtrack::cli {

using namespace std::chrono_literals;

ExitStatus serve(const Arguments &arguments) {
  requireLocalAddress(arguments.listen);
  spdlog::set_level(spdlog::level::info);
  deferInterrupts();
  server::ServerConfig config{arguments.listen, serverToken(arguments),
                              databasePath(arguments, /*create=*/true), jobsOf(arguments)};
  server::Server server(config);
  printLine("Listening on {}", server.address());
  printLine("The token is in {}", tokenPath(arguments).string());
  std::fflush(stdout);
  while (!interrupted(100ms)) {
  }
  return Success;
}

ExitStatus work(const Arguments &arguments) {
  requireLocalAddress(arguments.server);
  const std::string &engine = arguments.options.engine();
  server::WorkerSpec spec{arguments.server, clientToken(arguments),
                          engine.empty() ? server::defaultEngine : engine, jobsOf(arguments)};
  deferInterrupts();
  // A worker process serves one batch, or dies trying.
  while (!interrupted()) {
    server::WorkerProcess worker(spec);
    while (!worker.poll() && !interrupted(20ms)) {
    }
    if (worker.poll() == BadInput)
      return BadInput;
    if (worker.poll() == ServiceFailure)
      interrupted(2s);
  }
  return Success;
}

} // namespace scevtrack::cli
