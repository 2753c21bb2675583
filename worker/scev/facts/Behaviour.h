// Stratum 2: whether a loop must come to one of its exits.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

LoopBehaviour studyBehaviour(Core &core, const llvm::Loop &loop);

} // namespace scevtrack::scev
