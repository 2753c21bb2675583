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
//   6. factsOfRecurrence(recurrence), refined(expression), predicatedCountOf(loop)
//   7. describe(value)        reads the values that dominate it
#pragma once

#include "worker/scev/Results.h"
#include "worker/scev/expr/Algebra.h"
#include "worker/scev/track/Inputs.h"
#include "worker/scev/track/Memo.h"

#include <llvm/IR/DataLayout.h>

namespace scevtrack::scev {

enum class Counting : uint8_t { Alone, InNest };

/// Names a list of guards: those at the start of a block, or on its edge to a second unless that is
/// null.
///
/// The tests inside a loop that is over by then seldom speak of anything but that loop's own
/// values. So they are left out, which keeps each loop independent of the loops before it. With a
/// third block, the list is instead of just those tests, in the loops around that block.
using Viewpoint =
    std::tuple<const llvm::BasicBlock *, const llvm::BasicBlock *, const llvm::BasicBlock *>;

class Core {
public:
  Core(const llvm::Function &function, const llvm::DominatorTree &dominators,
       const llvm::LoopInfo &loops, bool isTracking);

  const llvm::Function &function;
  const llvm::DataLayout &layout;
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  /// Saves searching blocks for them.
  const bool moduleHasAssumptions;

  Dependencies graph;
  Places places;
  Inputs inputs;
  Algebra algebra;
  /// What a Hypothesis takes for granted. Strata 3 and up read it, through each Scope.
  llvm::SmallVector<Condition, 0> premises;

  /// See Inputs::settle.
  [[nodiscard]] bool settle();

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
  bool contains(const llvm::Loop &loop, const llvm::BasicBlock *block) {
    const llvm::Loop *around = places.of(*block).loop;
    return around == &loop || (around && !loop.isInnermost() && loop.contains(block));
  }
  const Place &headerOf(const llvm::Loop &loop) { return places.of(*loop.getHeader()); }
  /// Whether `to` is reached from `from` alone, leaving a loop's backedges aside.
  bool isOnlyWayIn(const llvm::BasicBlock &from, const llvm::BasicBlock &to);
  /// Code that cannot be reached may use its own result, so the strata do not hold there.
  bool isReachable(const llvm::Value &value) const {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    return !instruction || dominators.isReachableFromEntry(instruction->getParent());
  }

  /// The opaque leaf that stands for a value, whatever its expression. It may be unreachable.
  Ref leafOf(const llvm::Value &value);
  /// A copy of an expression of another instance.
  Ref adopt(Ref expr);

  // Values must be integers or pointers, and values and blocks must be reachable.
  const ValueFacts &factsOf(const llvm::Value &value) {
    const ValueFacts *known = valueFacts.find(&value);
    return known ? *known : solveFacts(value);
  }
  /// What is learnt by running `from`, and by then going to `to` unless that is null.
  llvm::ArrayRef<Guard> conditionsOf(const llvm::BasicBlock &from, const llvm::BasicBlock *to);
  Guards guardsOf(const Viewpoint &viewpoint);
  const LoopBehaviour &behaviourOf(const llvm::Loop &loop);
  const LoopCounts &countsOf(const llvm::Loop &loop, Counting counting);
  /// The union of the ranges that an integer phi's values have on their own edges.
  const llvm::ConstantRange &mergedRangeOf(const llvm::PHINode &phi);
  /// Requires an affine recurrence.
  const RecurrenceFacts &factsOfRecurrence(Ref recurrence);
  /// An equal expression, in which recurrences that are known not to wrap have been widened.
  Ref refined(Ref expr);
  const PredicatedCount &predicatedCountOf(const llvm::Loop &loop);
  const RefinedFacts &describe(const llvm::Value &value);

private:
  friend class Verifier;

  const ValueFacts &solveFacts(const llvm::Value &value);
  void readParts(Ref key);

  // Verifier.cpp checks each of these.
  Memo<const llvm::Value *, ValueFacts> valueFacts;
  Memo<const llvm::Value *, Ref> standIns{graph};
  using Edge = std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>;
  Memo<Edge, llvm::ArrayRef<Guard>> conditions{graph};
  Memo<Viewpoint, Guards> guards{graph};
  Memo<const llvm::Loop *, LoopBehaviour> behaviours{graph};
  Memo<const llvm::Loop *, LoopCounts> countsAlone{graph};
  Memo<const llvm::PHINode *, llvm::ConstantRange> mergedRanges{graph};
  Memo<const llvm::Loop *, LoopCounts> countsInNest{graph};
  Memo<Ref, RecurrenceFacts> recurrenceFacts{graph};
  Memo<Ref, Ref> refinements{graph};
  Memo<const llvm::Loop *, PredicatedCount> predicatedCounts{graph};
  Memo<const llvm::Value *, RefinedFacts> descriptions{graph};

  llvm::BumpPtrAllocator guardStorage;
};

} // namespace scevtrack::scev
