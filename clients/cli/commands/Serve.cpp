// The long-running commands.
#include "clients/cli/Browser.h"
#include "clients/cli/Client.h"
#include "clients/cli/Home.h"
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Commands.h"
#include "proto/wire/Error.h"
#include "worker/host/WorkerProcess.h"

#include <spdlog/spdlog.h>

#include <future>

namespace scevtrack::cli {

using namespace std::chrono_literals;

namespace {

/// A worker process serves one batch, or dies trying.
ExitStatus keepWorking(const host::WorkerSpec &spec) {
  std::string lastComplaint;
  while (!interrupted()) {
    try {
      host::WorkerProcess worker(spec);
      lastComplaint.clear();
      while (!worker.poll() && !interrupted(20ms)) {
      }
      if (worker.poll() == BadInput)
        return BadInput;
      if (worker.poll() == ServiceFailure)
        interrupted(2s);
    } catch (const Error &error) {
      if (error.code() != Error::FailedPrecondition)
        throw;
      // While LLVM is being rebuilt, the engine cannot be.
      if (std::exchange(lastComplaint, error.what()) != error.what())
        printNote(lastComplaint + "\nstill trying");
      interrupted(2s);
    }
  }
  return Success;
}

server::HttpConfig httpConfigOf(const Arguments &arguments) {
  std::string database =
      arguments.database.empty() ? "" : std::filesystem::absolute(arguments.database);
  return {arguments.http.empty() ? defaultHttpAddress : arguments.http,
          /*mayMove=*/arguments.http.empty(), shellOption("--db", database)};
}

} // namespace

ExitStatus dashboard(const Arguments &arguments) {
  deferInterrupts();
  server::ServerConfig config{"", server::newToken(),
                              databasePath(arguments, /*create=*/arguments.database.empty()),
                              jobsOf(arguments), httpConfigOf(arguments)};
  server::Server server(config);
  std::string link = server.dashboardUrl() + "#token=" + config.token;
  printLine("The dashboard is at {}", link);
  printLine("Ctrl-C stops it");
  std::fflush(stdout);
  std::optional<Browser> browser;
  if (!arguments.noBrowser)
    browser.emplace(link);
  while (!interrupted(100ms)) {
  }
  return Success;
}

ExitStatus serve(const Arguments &arguments) {
  requireLocalAddress(arguments.listen);
  spdlog::set_level(spdlog::level::info);
  deferInterrupts();
  server::ServerConfig config{arguments.listen, serverToken(arguments),
                              databasePath(arguments, /*create=*/true), jobsOf(arguments)};
  if (arguments.http != "off")
    config.http = httpConfigOf(arguments);
  server::Server server(config);
  printLine("Listening on {}", server.address());
  if (config.http)
    printLine("The dashboard is at {}", server.dashboardUrl());
  printLine("The token is in {}", tokenPath(arguments).string());
  std::fflush(stdout);
  while (!interrupted(100ms)) {
  }
  return Success;
}

ExitStatus work(const Arguments &arguments) {
  requireLocalAddress(arguments.server);
  const std::string &engine = arguments.options.engine();
  host::WorkerSpec spec{arguments.server, clientToken(arguments),
                        engine.empty() ? host::defaultEngine : engine, arguments.options.meter(),
                        jobsOf(arguments)};
  deferInterrupts();
  std::vector<std::future<ExitStatus>> keepers;
  keepers.reserve(spec.processes());
  for (unsigned i = 0; i < spec.processes(); ++i)
    keepers.push_back(std::async(std::launch::async, keepWorking, spec));
  ExitStatus status = Success;
  for (std::future<ExitStatus> &keeper : keepers)
    status = std::max(status, keeper.get());
  return status;
}

} // namespace scevtrack::cli
