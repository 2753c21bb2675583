// The subcommands. Each throws an Error for what stops it altogether.
#pragma once

#include "clients/cli/Arguments.h"

namespace scevtrack::cli {

ExitStatus analyze(const Arguments &arguments);
ExitStatus run(const Arguments &arguments);
ExitStatus compare(const Arguments &arguments);
ExitStatus report(const Arguments &arguments);
ExitStatus show(const Arguments &arguments);
ExitStatus listRuns(const Arguments &arguments);
ExitStatus deleteRuns(const Arguments &arguments);
ExitStatus serve(const Arguments &arguments);
ExitStatus work(const Arguments &arguments);

} // namespace scevtrack::cli
