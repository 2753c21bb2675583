// Finds the functions and passes behind a change in cost.
#pragma once

#include "server/compare/Cost.h"

#include <cmath>

namespace scevtrack::server {

inline double movementOf(const v1::Cost::Part &part) { return std::abs(part.new_() - part.base()); }

/// Fills in the `functions`, `blow_ups` and `passes` of `cost`.
void listMovers(storage::Database &database, std::span<const ModulePair> modules,
                bool inInstructions, Detail detail, v1::Cost &cost);

} // namespace scevtrack::server
