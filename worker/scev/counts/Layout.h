// Where a loop's exits lie on the way from its header to its latches.
#pragma once

#include "worker/scev/counts/Exit.h"

namespace scevtrack::scev {

/// The blocks that dominate every latch, in the order in which they run.
llvm::SmallVector<const llvm::BasicBlock *, 8> spineOf(CountedLoop &counted);

bool canLeave(CountedLoop &counted, const llvm::BasicBlock &block);

/// The exiting blocks that are off the spine, in an order that depends on the IR alone.
llvm::SmallVector<const llvm::BasicBlock *, 4>
exitsOff(CountedLoop &counted, llvm::ArrayRef<const llvm::BasicBlock *> spine);

/// If these exiting blocks, which are off the spine, are copies of one test of which every
/// iteration runs some: the block of the spine that they all follow. Otherwise null.
const llvm::BasicBlock *placeOfCopies(CountedLoop &counted,
                                      llvm::ArrayRef<const llvm::BasicBlock *> spine,
                                      llvm::ArrayRef<const llvm::BasicBlock *> blocks);

} // namespace scevtrack::scev
