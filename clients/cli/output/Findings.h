// What the checker found, and the commands that shrink things.
#pragma once

#include "clients/cli/Arguments.h"

namespace scevtrack::cli {

// These fill in each `command`: `scevtrack reduce`, with the options that reach this database or
// server.
void addCommands(const Arguments &arguments, v1::Report &report);
void addCommands(const Arguments &arguments, v1::Comparison &comparison);

/// `limit` is of the findings shown for each cause; 0 for all that the report has.
void printCheck(const v1::CheckReport &report, const v1::CheckOptions &options,
                std::optional<unsigned> limit);

} // namespace scevtrack::cli
