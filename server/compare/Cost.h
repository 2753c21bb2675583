// The verdicts on what two runs cost.
#pragma once

#include "server/Projects.h"
#include "server/compare/ModuleDiff.h"

namespace scevtrack::server {

/// Brief leaves out the lists that no gate reads: the modules, and the functions that moved most.
enum class Detail : uint8_t { Brief, Full };

/// `modules` are those that both runs analysed, with their `functions`.
v1::Cost judgeCost(storage::Database &database, const v1::Run &base, const v1::Run &next,
                   std::span<const ModulePair> modules, Depths depths, Detail detail);

/// Leaves only what concerns the corpus as a whole.
void clearParts(v1::Cost &cost);

} // namespace scevtrack::server
