#include "clients/cli/reduce/Tools.h"

#include "proto/wire/Error.h"
#include "worker/host/Engines.h"

namespace scevtrack::cli {

Tools Tools::of(const std::string &engine) {
  const v1::Engines all = host::listEngines();
  for (const v1::Engine &known : all.engines())
    if (known.name() == engine && known.has_llvm_config()) {
      auto ask = [&](const char *option) {
        return host::outputOf({known.llvm_config(), option}, "cannot run the engine's llvm-config");
      };
      return {ask("--bindir"), static_cast<unsigned>(std::stoul(ask("--version")))};
    }
  return {SCEVTRACK_LLVM_TOOLS, SCEVTRACK_LLVM_VERSION};
}

Tools Tools::in(const std::filesystem::path &folder) { return {absolute(folder), 0}; }

host::Command Tools::command(const char *program, const std::vector<std::string> &arguments) const {
  if (!exists(folder / program))
    throw Error(
        Error::FailedPrecondition,
        "there is no {} in {}; build or install it, or name another folder with --llvm-tools",
        program, folder.string());
  host::Command command{folder / program};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

} // namespace scevtrack::cli
