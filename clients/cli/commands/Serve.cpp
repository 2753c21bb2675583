// `serve` and `dashboard`.
#include "clients/cli/Browser.h"
#include "clients/cli/Client.h"
#include "clients/cli/Home.h"
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Commands.h"
#include "server/Log.h"

#include <csignal>

namespace scevtrack::cli {

using namespace std::chrono_literals;

namespace {

server::HttpConfig httpConfigOf(const Arguments &arguments) {
  std::string database =
      arguments.database.empty() ? "" : std::filesystem::absolute(arguments.database);
  return {arguments.http.empty() ? defaultHttpAddress : arguments.http,
          /*mayMove=*/arguments.http.empty(), shellOption("--db", database)};
}

} // namespace

ExitStatus dashboard(const Arguments &arguments) {
  deferInterrupts();
  server::ServerConfig config{databasePath(arguments, /*create=*/arguments.database.empty()),
                              jobsOf(arguments), httpConfigOf(arguments)};
  server::Server server(config);
  std::string link = server.dashboardUrl() + "#token=" + server.privateEndpoint().token;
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
  deferInterrupts();
  // A client that leaves in the middle of a TLS write must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  server::startLogging();
  server::ServerConfig config{databasePath(arguments, /*create=*/true),
                              jobsOf(arguments),
                              std::nullopt,
                              arguments.listen,
                              tokenPath(arguments),
                              arguments.publicRead};
  if (arguments.http != "off")
    config.http = httpConfigOf(arguments);
  if (!arguments.certificate.empty())
    config.certificate.emplace(arguments.certificate, arguments.key);
  {
    server::Server server(config);
    server::log(server::Level::Info, "started", {.message = server.address()});
    printLine("Listening on {}", server.address());
    if (config.http)
      printLine("The dashboard is at {}", server.dashboardUrl());
    printLine("The tokens are in {}", config.tokenFile.string());
    std::fflush(stdout);
    while (!interrupted(100ms)) {
    }
  }
  server::log(server::Level::Info, "stopped");
  return Success;
}

} // namespace scevtrack::cli
