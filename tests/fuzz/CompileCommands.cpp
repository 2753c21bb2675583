// A compile_commands.json.
#include "clients/cli/input/CompileCommands.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  for (const cli::Compilation &compilation : cli::readCompileCommands(asFile(bytes))) {
    cli::clangOf(compilation);
    cli::portableOptionsOf(compilation);
  }
}
