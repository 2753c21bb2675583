// The query core: one function's IR, its expressions, and every query with its memo.
//
// The queries stand in strata. Each reads only the strata above it here, or strictly earlier items
// of its own, so no query can meet itself and no answer can depend on what was asked before.
//
//   1. factsOf(value)         the IR alone; reads the values that dominate it
//   2. conditionsOf(edge), then guardsOf(block); behaviourOf(loop)
//   3. countsOf(loop, Alone)  knows no other loop's count
//   4. mergedRangeOf(phi)
//   5. countsOf(loop, InNest) reads this of the enclosing loops, and Alone of any other
//   6. factsOfRecurrence(recurrence), refined(expression)
//   7. describe(value)        reads the values that dominate it
#pragma once

#include "worker/scev/Memo.h"
#include "worker/scev/Results.h"
#include "worker/scev/expr/Algebra.h"

#include <llvm/IR/DataLayout.h>

namespace scevtrack::scev {

enum class Counting : uint8_t { Alone, InNest };

class Core {
public:
  Core(const llvm::Function &function, const llvm::DominatorTree &dominators,
       const llvm::LoopInfo &loops);

  const llvm::Function &function;
  const llvm::DataLayout &layout;
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  /// Saves searching blocks for them.
  const bool moduleHasAssumptions;

  Algebra algebra;

  /// Requires an integer or a pointer.
  unsigned widthOf(const llvm::Type &type) const {
    return type.isIntegerTy() ? type.getIntegerBitWidth()
                              : layout.getIndexSizeInBits(type.getPointerAddressSpace());
  }
  /// Whether pointers of this type are just integers as wide as their index.
  bool hasPlainAddresses(const llvm::Type &pointer) const {
    unsigned space = pointer.getPointerAddressSpace();
    return !layout.isNonIntegralAddressSpace(space) &&
           layout.getPointerSizeInBits(space) == layout.getIndexSizeInBits(space);
  }
  /// As Loop::contains, without the look-up in a set that may be huge.
  bool contains(const llvm::Loop &loop, const llvm::BasicBlock *block) const {
    const llvm::Loop *around = loops.getLoopFor(block);
    return around == &loop || (around && !loop.isInnermost() && loop.contains(block));
  }
  const llvm::DomTreeNode &headerOf(const llvm::Loop &loop) const {
    return *dominators.getNode(loop.getHeader());
  }

  // Values must be integers or pointers, and values and blocks must be reachable.
  const ValueFacts &factsOf(const llvm::Value &value) {
    const ValueFacts *known = valueFacts.find(&value);
    return known ? *known : solveFacts(value);
  }
  /// What is learnt by running `from`, and by then going to `to` unless that is null.
  llvm::ArrayRef<Guard> conditionsOf(const llvm::BasicBlock &from, const llvm::BasicBlock *to);
  /// At the start of `block`, or on its edge to `next` unless that is null.
  Guards guardsOf(const llvm::BasicBlock &block, const llvm::BasicBlock *next = nullptr);
  const LoopBehaviour &behaviourOf(const llvm::Loop &loop);
  const LoopCounts &countsOf(const llvm::Loop &loop, Counting counting);
  /// The union of the ranges that an integer phi's values have on their own edges.
  const llvm::ConstantRange &mergedRangeOf(const llvm::PHINode &phi);
  /// Requires an affine recurrence.
  const RecurrenceFacts &factsOfRecurrence(Ref recurrence);
  /// An equal expression, in which recurrences that are known not to wrap have been widened.
  Ref refined(Ref expr);
  const Description &describe(const llvm::Value &value);

private:
  const ValueFacts &solveFacts(const llvm::Value &value);

  Memo<const llvm::Value *, ValueFacts> valueFacts;
  using Edge = std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>;
  Memo<Edge, llvm::ArrayRef<Guard>> conditions;
  Memo<Edge, Guards> guards;
  llvm::BumpPtrAllocator guardStorage;
  Memo<const llvm::Loop *, LoopBehaviour> behaviours;
  Memo<const llvm::Loop *, LoopCounts> countsAlone;
  Memo<const llvm::PHINode *, llvm::ConstantRange> mergedRanges;
  Memo<const llvm::Loop *, LoopCounts> countsInNest;
  Memo<Ref, RecurrenceFacts> recurrenceFacts;
  Memo<Ref, Ref> refinements;
  Memo<const llvm::Value *, Description> descriptions;
};

} // namespace scevtrack::scev
