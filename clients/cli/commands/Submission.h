// What the commands that start runs share: their options, their corpus, and waiting for the end.
#pragma once

#include "clients/cli/Client.h"
#include "clients/cli/input/Discovery.h"

namespace scevtrack::cli {

/// For an engine that was added on this machine, a server is asked for that very build.
v1::Options optionsOf(const Arguments &arguments);

/// Throws if it is empty.
Corpus findCorpus(const Arguments &arguments);

/// Shows the progress of runs that were started together, and returns Success once they are
/// complete. Otherwise says what became of them. An interrupt cancels them. A server may restart
/// meanwhile.
ExitStatus follow(Client &client, const std::vector<v1::Run> &runs);

/// Names the failed modules on standard error, and returns the status that they earn.
ExitStatus noteFailures(const v1::Report &report);

v1::Report reportOf(Client &client, const v1::Run &run);

} // namespace scevtrack::cli
