// The `engine` commands. They act on this machine alone: no server runs a path that a client sent.
#include "worker/host/Engines.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"

namespace scevtrack::cli {
namespace {

void printAdded(const Arguments &arguments, const v1::Engine &engine) {
  if (arguments.json)
    printJson(engine);
  else
    printLine("{} engine {}: {}", engine.frozen() ? "Froze" : "Added", engine.name(),
              engine.description());
}

} // namespace

ExitStatus addEngine(const Arguments &arguments) {
  printAdded(arguments, host::addEngine(arguments.engine, arguments.compiler));
  return arguments.snapshot.empty() ? Success : freezeEngine(arguments);
}

ExitStatus freezeEngine(const Arguments &arguments) {
  printAdded(arguments, host::freezeEngine(arguments.engine.name(), arguments.snapshot));
  return Success;
}

ExitStatus listEngines(const Arguments &arguments) {
  v1::Engines all = host::listEngines();
  if (arguments.json) {
    printJson(all);
    return Success;
  }
  std::vector<std::vector<std::string>> rows;
  for (const v1::Engine &engine : all.engines())
    rows.push_back({engine.name(), engine.description(),
                    engine.has_llvm_config() ? engine.llvm_config() : "built in",
                    engine.stale()    ? "stale"
                    : engine.frozen() ? "frozen"
                                      : ""});
  printTable("<<<<", rows);
  return Success;
}

ExitStatus removeEngine(const Arguments &arguments) {
  host::removeEngine(arguments.engine.name());
  printLine("Removed engine {}", arguments.engine.name());
  return Success;
}

} // namespace scevtrack::cli
