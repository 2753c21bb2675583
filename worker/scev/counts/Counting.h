// Strata 3 and 5: a loop's counts, from those of its exits.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

LoopCounts countLoop(Core &core, const llvm::Loop &loop, Counting counting);

} // namespace scevtrack::scev
