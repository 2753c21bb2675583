// The commands that keep a service going.
#include "clients/cli/grammar/Grammar.h"
#include "proto/wire/Meters.h"
#include "worker/host/Engines.h"

#include <absl/strings/ascii.h>

namespace scevtrack::cli {

void Grammar::defineServe() {
  CLI::App &serving =
      addCommand("serve", serve, "Serve the gRPC API and the dashboard", "serve --db team.db");
  serving.add_option("--listen", arguments.listen, "HOST:PORT, or unix:PATH")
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
  CLI::Option *certificate =
      serving
          .add_option("--tls-cert", arguments.certificate, "A PEM chain; needed beyond loopback")
          ->type_name("FILE");
  certificate->needs(serving.add_option("--tls-key", arguments.key, "Its key")
                         ->type_name("FILE")
                         ->needs(certificate));
  serving.add_flag("--public-read", arguments.publicRead,
                   "Let anyone read all runs, and their modules");
}

void Grammar::defineWorker() {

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
  working.add_option("--run", arguments.runId, "Work on this run alone, and exit when it is done")
      ->type_name("ID")
      ->check(CLI::PositiveNumber.description(""))
      ->transform([](const std::string &id) { return id.substr(id.starts_with('#') ? 1 : 0); });
  working.add_option("--exit-when-idle", arguments.idleSeconds, "Exit after so long without work")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber.description(""));
  working
      .add_option("--cache", arguments.cache,
                  "Where to keep modules (default: in $SCEVTRACK_HOME, or ~/.cache)")
      ->type_name("DIR");
  working.add_option("--cache-size", arguments.cacheMebibytes, "0 for no cache")
      ->type_name("MIB")
      ->capture_default_str();
}

void Grammar::defineTokens() {
  CLI::App *group =
      app.add_subcommand("token", "Add, list and remove a server's tokens, on its machine");
  group->require_subcommand(1);
  CLI::App &adding = addCommand("add", addToken, "Make a token, and print it",
                                "token add ci --role submit", group);
  CLI::App &listing =
      addCommand("list", listTokens, "List the tokens' roles and names", "token list", group);
  CLI::App &removing =
      addCommand("remove", removeToken, "Remove a token", "token remove ci", group);
  for (CLI::App *sub : {&adding, &removing})
    sub->add_option("NAME", arguments.tokenName, "Whom it is for")->type_name("")->required();
  adding
      .add_option_function<std::string>(
          "--role",
          [this](const std::string &role) {
            v1::Role_Parse(absl::AsciiStrToUpper(role), &arguments.role);
          },
          "read, submit, worker or admin")
      ->type_name("ROLE")
      ->required()
      ->check(CLI::IsMember({"read", "submit", "worker", "admin"}).description(""));
  for (CLI::App *sub : {&adding, &listing, &removing})
    addTokenFile(*sub);
}

void Grammar::defineUpkeep() {
  CLI::App &copying = addCommand("backup", backUp, "Copy the database while it is in use",
                                 "backup monday.db --server ci:50151");
  copying.add_option("FILE", arguments.output, "The copy, which must not exist")
      ->type_name("")
      ->required();
  addDatabase(copying);
  addServer(copying)->excludes("--db");
  addTokenFile(copying);

  CLI::App &pruning = addCommand("prune", prune, "Delete old runs and unused modules",
                                 "prune --before 2026-01-01 --keep 10 --dry-run");
  v1::PruneRequest &request = arguments.pruning;
  addText(pruning, "--before", *request.mutable_before(), "Only runs with an earlier date", "DATE")
      ->check([](const std::string &date) { return date.empty() ? "the date is empty" : ""; });
  pruning
      .add_option_function<uint32_t>(
          "--keep", [&](uint32_t runs) { request.set_keep(runs); },
          "Spare the newest N of each engine, corpus and branch")
      ->type_name("N");
  pruning.add_flag_callback(
      "--dry-run", [&] { request.set_dry_run(true); }, "Only say what would go");
  addClientOptions(pruning);
}

} // namespace scevtrack::cli
