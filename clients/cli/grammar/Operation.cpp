// The commands that keep a service going.
#include "clients/cli/grammar/Grammar.h"
#include "proto/wire/Meters.h"
#include "worker/host/Engines.h"

namespace scevtrack::cli {

void Grammar::defineServe() {
  CLI::App &serving =
      addCommand("serve", serve, "Serve the gRPC API and the dashboard", "serve --db team.db");
  serving.add_option("--listen", arguments.listen, "HOST:PORT on loopback, or unix:PATH")
      ->type_name("ADDR")
      ->capture_default_str();
  serving
      .add_option("--http", arguments.http,
                  std::string("The dashboard's HOST:PORT, or off (default: ") + defaultHttpAddress +
                      ", or a free port)")
      ->type_name("ADDR");
  addJobs(serving, "Modules to analyse at once; 0 leaves all to other workers (default: all cores)",
          0);
  addDatabase(serving);
  addTokenFile(serving);

  CLI::App &working =
      addCommand("worker", work, "Analyse modules for a server", "worker --server 127.0.0.1:50151");
  addServer(working)->required();
  addEngine(working, std::string("The engine to offer (default: ") + host::defaultEngine + ')');
  addText(working, "--meter", *arguments.options.mutable_meter(),
          "callgrind, to offer that meter instead of the others", "METER")
      ->check(CLI::IsMember(std::vector<std::string>(meters::all.begin(), meters::all.end()))
                  .description(""));
  addJobs(working, "Modules to analyse at once (default: all cores)");
  addTokenFile(working);
}

} // namespace scevtrack::cli
