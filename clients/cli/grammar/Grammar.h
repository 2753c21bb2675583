// The commands and their options, as CLI11 has them.
#pragma once

#include "clients/cli/CommandLine.h"
#include "clients/cli/commands/Commands.h"
#include "proto/wire/Bytes.h"

#include <CLI/CLI.hpp>

namespace scevtrack::cli {

class Grammar {
public:
  explicit Grammar(Arguments &arguments);

  CLI::App app{"Tracks the precision and cost of scalar evolution over LLVM IR.", "scevtrack"};
  Command command = nullptr;

private:
  static constexpr const char *runHelp =
      "A commit or a git revision, COMMIT@ENGINE, or '#ID' from `scevtrack runs`";

  /// For text that goes into a message of the API, which takes UTF-8 alone.
  template <class Target>
  static CLI::Option *addText(CLI::App &sub, const char *name, Target &target,
                              const std::string &help, const char *placeholder) {
    return sub.add_option(name, target, help)->type_name(placeholder)->transform(toUtf8);
  }

  // Grammar.cpp
  CLI::App &addCommand(const char *name, Command action, const char *summary, const char *example,
                       CLI::App *group = nullptr);
  static CLI::Option *addList(CLI::App &sub, const char *name, std::vector<std::string> &target,
                              const char *help);
  static void addOutput(CLI::App &sub, const char *name, std::string &target, const char *help);
  void addDatabase(CLI::App &sub);
  CLI::Option *addServer(CLI::App &sub);
  void addTokenFile(CLI::App &sub);
  void addJobs(CLI::App &sub, const char *help, unsigned least = 1);
  void addEngine(CLI::App &sub, const std::string &help);
  void addClientOptions(CLI::App &sub);
  static void addLlvmOptions(CLI::App &sub, const char *name, v1::Options &options,
                             const char *help);
  CLI::Option *addRepository(CLI::App &sub);
  void addDepth(CLI::App &sub);
  void addAnalysisOptions(CLI::App &sub);
  void addValues(CLI::App &sub);
  CLI::Option *addRunNames(CLI::App &sub, const char *name, int count);

  // Work.cpp
  void defineAnalyze();
  void defineRun();
  void defineCheck();
  void defineReduce();
  void defineEngine();
  void defineCorpus();

  // Queries.cpp
  void addHtml(CLI::App &sub);
  void addComparisonOptions(CLI::App &sub);
  void defineCompare();
  void definePair();
  void defineReport();
  void defineHistory();
  void defineStoredRuns();
  void defineTransfer();
  void defineDashboard();

  // Operation.cpp
  void defineServe();
  void defineWorker();
  void defineTokens();
  void defineUpkeep();

  Arguments &arguments;
};

} // namespace scevtrack::cli
