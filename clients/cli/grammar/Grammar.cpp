#include "clients/cli/grammar/Grammar.h"

#include "clients/cli/output/Text.h"
#include "proto/wire/Limits.h"
#include "worker/host/Engines.h"

#include <fstream>
#include <iomanip>
#include <ranges>

namespace scevtrack::cli {

Grammar::Grammar(Arguments &arguments) : arguments(arguments) {
  app.set_version_flag("--version", "scevtrack " SCEVTRACK_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  app.footer("Exit status: 0 success, 1 a regression or a finding, 2 bad usage or input,\n"
             "3 the service itself failed.");
  defineAnalyze();
  defineRun();
  defineCompare();
  definePair();
  defineReport();
  defineHistory();
  defineCheck();
  defineReduce();
  defineStoredRuns();
  defineTransfer();
  defineDashboard();
  defineEngine();
  defineCorpus();
  defineServe();
  defineWorker();
  defineTokens();
  defineUpkeep();
}

CLI::App &Grammar::addCommand(const char *name, Command action, const char *summary,
                              const char *example, CLI::App *group) {
  CLI::App &sub = *(group ? *group : app).add_subcommand(name, summary);
  sub.callback([this, action] { command = action; });
  sub.footer(std::string("Example:\n  scevtrack ") + example);
  return sub;
}

CLI::Option *Grammar::addList(CLI::App &sub, const char *name, std::vector<std::string> &target,
                              const char *help) {
  return addText(sub, name, target, help, "VERDICT")->delimiter(',')->allow_extra_args(false);
}

/// Taking it for --db must not cost the database.
void Grammar::addOutput(CLI::App &sub, const char *name, std::string &target, const char *help) {
  sub.add_option(name, target, help)->type_name("FILE")->check([](const std::string &file) {
    std::string magic;
    if (std::error_code none; std::filesystem::is_regular_file(file, none))
      std::ifstream(file) >> std::setw(6) >> magic;
    return magic == "SQLite" ? file + " is a database, which this would overwrite" : "";
  });
}

void Grammar::addDatabase(CLI::App &sub) {
  sub.add_option("--db", arguments.database, "The database (default: in $SCEVTRACK_HOME)")
      ->type_name("FILE");
}

CLI::Option *Grammar::addServer(CLI::App &sub) {
  CLI::Option *server = sub.add_option("--server", arguments.server, "A running `scevtrack serve`")
                            ->type_name("ADDR");
  sub.add_option("--ca", arguments.authorities,
                 "Certificates to trust it by (default: $SCEVTRACK_CA, or the system's)")
      ->type_name("FILE");
  return server;
}

void Grammar::addTokenFile(CLI::App &sub) {
  sub.add_option("--token-file", arguments.tokenFile,
                 "The token, or a server's tokens (default: in $SCEVTRACK_HOME)")
      ->type_name("FILE");
}

void Grammar::addJobs(CLI::App &sub, const char *help, unsigned least) {
  sub.add_option("-j,--jobs", arguments.jobs, help)
      ->type_name("N")
      ->check(CLI::Range(least, limits::jobs).description(""));
}

void Grammar::addEngine(CLI::App &sub, const std::string &help) {
  addText(sub, "--engine", *arguments.options.mutable_engine(), help, "NAME");
}

void Grammar::addClientOptions(CLI::App &sub) {
  sub.add_flag("--json", arguments.json, "Print JSON");
  addDatabase(sub);
  addServer(sub)->excludes("--db");
  addTokenFile(sub);
}

void Grammar::addLlvmOptions(CLI::App &sub, const char *name, v1::Options &options,
                             const char *help) {
  sub.add_option_function<std::vector<std::string>>(
         name,
         [&](const std::vector<std::string> &words) {
           for (const std::string &word : words)
             options.add_llvm_options(toUtf8(word));
         },
         help)
      ->type_name("OPTION")
      ->allow_extra_args(false);
}

CLI::Option *Grammar::addRepository(CLI::App &sub) {
  return sub
      .add_option("--repo", arguments.repository, "The git repository (default: this folder's)")
      ->type_name("DIR");
}

void Grammar::addDepth(CLI::App &sub) {
  sub.add_option("--depth", arguments.projectDepth,
                 "Leading folders that name a project (default: 1)")
      ->type_name("N");
}

void Grammar::addAnalysisOptions(CLI::App &sub) {
  v1::Options &options = arguments.options;
  sub.add_option("PATH", arguments.paths,
                 "IR, bitcode, LTO objects, archives or folders; - for standard input")
      ->type_name("")
      ->required()
      ->check([](const std::string &path) { return path.empty() ? "a path is empty" : ""; });
  addEngine(sub, std::string("The engine (default: ") + host::defaultEngine + ')');
  sub.add_option_function<std::string>(
         "--passes", [&](const std::string &passes) { options.set_passes(toUtf8(passes)); },
         "Prepare the IR as `opt -passes` does; '' for none (default: mem2reg)")
      ->type_name("PIPELINE");
  addText(sub, "--pipeline", *options.mutable_pipeline(),
          "Measure these passes, such as 'default<O3>', instead of the queries", "PIPELINE");
  sub.add_flag_callback(
      "--verify-scev", [&] { options.set_verify_scev(true); },
      "Verify ScalarEvolution between the passes of --pipeline");
  addLlvmOptions(sub, "--llvm-option", options,
                 "Pass an option to the engine's LLVM; may be repeated");
  addText(sub, "--meter", *options.mutable_meter(),
          "counter, callgrind or time (default: counter if granted, or time)", "METER");
  addJobs(sub, "Modules to analyse at once (default: all cores)");
  sub.add_option_function<double>(
         "--timeout", [&](double seconds) { options.set_timeout_seconds(seconds); },
         "For one module (default: 60, and 2 more for each MiB)")
      ->type_name("SECONDS");
  sub.add_option_function<uint32_t>(
         "--memory-limit", [&](uint32_t mebibytes) { options.set_memory_limit_mib(mebibytes); },
         "For the worker process (default: 8192)")
      ->type_name("MIB");
}

void Grammar::addValues(CLI::App &sub) {
  sub.add_flag("--values", arguments.values, "Also print each value's expression and ranges");
}

CLI::Option *Grammar::addRunNames(CLI::App &sub, const char *name, int count) {
  addEngine(sub, "Only runs of this engine, as if @NAME followed each commit");
  return addText(sub, name, arguments.runs, runHelp, "")
      ->check([](const std::string &run) {
        return run.empty() || run.starts_with('@') ? "a run's name lacks its commit" : "";
      })
      ->required()
      ->expected(count)
      ->allow_extra_args(count < 0);
}

std::variant<Command, ExitStatus> parseCommandLine(std::span<char *> words, Arguments &arguments) {
  // CLI11 takes the words in reverse. It would read "--passes=" as lacking a value, and take the
  // next word for it.
  std::vector<std::string> reversed;
  for (std::string_view word : words.subspan(1) | std::views::reverse) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      reversed.emplace_back();
      word.remove_suffix(1);
    }
    reversed.emplace_back(word);
  }

  Grammar grammar(arguments);
  try {
    grammar.app.parse(reversed);
  } catch (const CLI::Success &request) {
    grammar.app.exit(request);
    return Success;
  } catch (const CLI::ParseError &error) {
    auto chosen = grammar.app.get_subcommands();
    printNote(fmt::format("{}\nSee `scevtrack {}--help`.", error.what(),
                          chosen.empty() ? "" : chosen[0]->get_name() + ' '));
    return BadInput;
  }
  if (!grammar.command) {
    fmt::print(stderr, "{}", grammar.app.help());
    return BadInput;
  }

  arguments.options.set_jobs(arguments.jobs.value_or(0));
  if (const std::string &engine = arguments.options.engine(); !engine.empty())
    for (std::string &name : arguments.runs)
      if (!name.starts_with('#') && name.find('@') == std::string::npos)
        name += '@' + engine;
  return grammar.command;
}

} // namespace scevtrack::cli
