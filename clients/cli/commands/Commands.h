// The subcommands. Each throws an Error for what stops it altogether.
#pragma once

#include "clients/cli/Arguments.h"

namespace scevtrack::cli {

ExitStatus analyze(const Arguments &arguments);
ExitStatus run(const Arguments &arguments);
ExitStatus resume(const Arguments &arguments);
ExitStatus cancel(const Arguments &arguments);
ExitStatus compare(const Arguments &arguments);
ExitStatus pair(const Arguments &arguments);
ExitStatus history(const Arguments &arguments);
ExitStatus report(const Arguments &arguments);
ExitStatus runChecks(const Arguments &arguments);
ExitStatus reduce(const Arguments &arguments);
ExitStatus show(const Arguments &arguments);
ExitStatus listRuns(const Arguments &arguments);
ExitStatus deleteRuns(const Arguments &arguments);
ExitStatus extract(const Arguments &arguments);
ExitStatus exportRun(const Arguments &arguments);
ExitStatus importRun(const Arguments &arguments);
ExitStatus buildCorpus(const Arguments &arguments);
ExitStatus addEngine(const Arguments &arguments);
ExitStatus freezeEngine(const Arguments &arguments);
ExitStatus listEngines(const Arguments &arguments);
ExitStatus removeEngine(const Arguments &arguments);
ExitStatus serve(const Arguments &arguments);
ExitStatus dashboard(const Arguments &arguments);
ExitStatus work(const Arguments &arguments);
ExitStatus backUp(const Arguments &arguments);
ExitStatus prune(const Arguments &arguments);
ExitStatus addToken(const Arguments &arguments);
ExitStatus listTokens(const Arguments &arguments);
ExitStatus removeToken(const Arguments &arguments);

} // namespace scevtrack::cli
