// Cuts a function down to its loops and the ways into them.
//
// What is cut can matter to an engine, as when a call before a loop may not return. So whoever
// keeps a trimmed function must first compare its answers with those of the whole one.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace scevtrack::adapter {

bool canTrim(const llvm::Function &function, const llvm::DominatorTree &dominators);

/// Keeps the loops, the branches that lead to them, assumptions, and the operands of all those.
/// Calls `noteNames`. Requires `canTrim`, and a function without debug info.
void trim(llvm::Function &function, const llvm::LoopInfo &loops);

} // namespace scevtrack::adapter
