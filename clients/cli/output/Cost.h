// The cost of a comparison as text.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack::cli {

/// The verdict, then the projects, modules, passes and functions that are worth a look.
void printCost(const v1::Cost &cost);

} // namespace scevtrack::cli
