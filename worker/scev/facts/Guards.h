// Stratum 2: the comparisons that branches, switches and assumes establish.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

/// Answers Core::conditionsOf. Each condition is taken apart once, however many loops it guards.
llvm::ArrayRef<Guard> readConditions(Core &core, const llvm::BasicBlock &from,
                                     const llvm::BasicBlock *to, llvm::BumpPtrAllocator &storage);

/// The guards that follow from a comparison.
void appendGuards(Core &core, const Condition &comparison, llvm::SmallVectorImpl<Guard> &guards);

/// Answers Core::guardsOf. Only a fixed number are gathered, from a fixed number of dominators, so
/// the cost of a question does not grow with the function.
Guards gatherGuards(Core &core, const Viewpoint &viewpoint, llvm::BumpPtrAllocator &storage);

} // namespace scevtrack::scev
