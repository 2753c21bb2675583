// What the checker found, and the commands that shrink things.
#pragma once

#include "clients/cli/Arguments.h"

namespace scevtrack::cli {

/// The options that lead another command to the same database or server, each after a space.
std::string reachOf(const Arguments &arguments);
/// Fills in each `command`.
void addCommands(const Arguments &arguments, v1::Report &report);

/// `limit` is of the findings shown for each cause; 0 for all that the report has.
void printCheck(const v1::CheckReport &report, const v1::CheckOptions &options,
                std::optional<unsigned> limit);

} // namespace scevtrack::cli
