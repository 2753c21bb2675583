// Stratum 2: the comparisons that branches, switches and assumes establish.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

/// The guards at the start of a block, from those of its immediate dominator. The lists share their
/// tails, so each condition is looked at once, however many loops it guards.
const Guard *extendGuards(Core &core, const llvm::DomTreeNode &block, const Guard *inherited,
                          llvm::BumpPtrAllocator &storage);

/// The guards on an edge, from those at the start of `from`.
const Guard *guardEdge(Core &core, const llvm::BasicBlock &from, const llvm::BasicBlock &to,
                       const Guard *inherited, llvm::BumpPtrAllocator &storage);

} // namespace scevtrack::scev
