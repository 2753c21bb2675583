// Strata 3, 5 and 6: a loop's counts, from those of its exits.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

LoopCounts countLoop(Core &core, const llvm::Loop &loop, Counting counting);

/// Answers Core::predicatedCountOf.
PredicatedCount countWithConditions(Core &core, const llvm::Loop &loop);

} // namespace scevtrack::scev
