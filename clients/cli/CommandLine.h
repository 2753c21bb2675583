// The grammar of the command line, and its help.
#pragma once

#include "clients/cli/Arguments.h"

#include <span>
#include <variant>

namespace scevtrack::cli {

using Command = ExitStatus (*)(const Arguments &);

/// Returns the command to run, or the status to exit with after help or an error has been printed.
std::variant<Command, ExitStatus> parseCommandLine(std::span<char *> words, Arguments &arguments);

} // namespace scevtrack::cli
