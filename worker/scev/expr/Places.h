// The Place of each block. Expressions point to these rather than to nodes of the dominator tree,
// which an update of that tree may free.
#pragma once

#include "scevtrack/Expr.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace scevtrack::scev {

class Places {
public:
  Places(const llvm::DominatorTree &dominators, const llvm::LoopInfo &loops)
      : dominators(dominators), loops(loops) {}

  const Place &of(const llvm::BasicBlock &block) {
    unsigned number = block.getNumber();
    return number < byNumber.size() && byNumber[number] ? *byNumber[number] : update(block);
  }

  /// Reads the block's level and loop again, for all the expressions that are defined there.
  [[gnu::noinline]] const Place &update(const llvm::BasicBlock &block) {
    if (block.getNumber() >= byNumber.size())
      byNumber.resize(block.getParent()->getMaxBlockNumber());
    Place *&place = byNumber[block.getNumber()];
    if (!place)
      place = storage.Allocate<Place>();
    const llvm::DomTreeNode *node = dominators.getNode(&block);
    return *std::construct_at(place,
                              Place{&block, loops.getLoopFor(&block), node ? node->getLevel() : 0});
  }

private:
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  /// LLVM gives no two blocks of a function one number, even after the first is deleted, until it
  /// renumbers them all.
  llvm::SmallVector<Place *, 32> byNumber;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 1024> storage;
};

} // namespace scevtrack::scev
