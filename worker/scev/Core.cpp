// Ties each query to its memo and to the rule that answers it.
#include "worker/scev/Core.h"

#include "worker/scev/counts/Counting.h"
#include "worker/scev/facts/Behaviour.h"
#include "worker/scev/facts/Guards.h"
#include "worker/scev/facts/Refinement.h"
#include "worker/scev/facts/Scope.h"
#include "worker/scev/values/Values.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Sizes the largest table, which saves growing it.
unsigned guessValues(const LoopInfo &loops) {
  constexpr unsigned valuesInLoopBlock = 6;
  unsigned values = 32;
  for (const Loop *loop : loops)
    values += valuesInLoopBlock * loop->getNumBlocks();
  return values;
}

bool declaresAssumptions(const Module &module) {
  return module.getFunction("llvm.assume") || module.getFunction("llvm.experimental.guard");
}

/// Pushes those of `inputs` that the memo lacks. True if there is none.
template <class Key, class Result>
bool areKnown(const Memo<Key, Result> &memo, ArrayRef<Key> inputs, SmallVectorImpl<Key> &work) {
  size_t before = work.size();
  for (Key input : inputs)
    if (!memo.find(input))
      work.push_back(input);
  return work.size() == before;
}

} // namespace

Core::Core(const Function &function, const DominatorTree &dominators, const LoopInfo &loops)
    : function(function), layout(function.getDataLayout()), dominators(dominators), loops(loops),
      moduleHasAssumptions(declaresAssumptions(*function.getParent())), algebra(dominators),
      valueFacts(guessValues(loops)) {}

const ValueFacts &Core::solveFacts(const Value &value) {
  // Most values need no others, and so no worklist.
  if (isLeaf(value))
    return valueFacts.store(&value, deriveLeaf(*this, value));
  return valueFacts.solve(&value, [&](const Value *next, auto &work) -> std::optional<ValueFacts> {
    ValuePlan plan = planValue(*this, *next);
    size_t before = work.size();
    for (const Value *input : plan.inputs)
      if (!isLeaf(*input) && !valueFacts.find(input))
        work.push_back(input);
    return work.size() == before ? std::optional(deriveFacts(*this, *next, plan)) : std::nullopt;
  });
}

ArrayRef<Guard> Core::conditionsOf(const BasicBlock &from, const BasicBlock *to) {
  return conditions.get({&from, to}, [&] { return readConditions(*this, from, to, guardStorage); });
}

Guards Core::guardsOf(const BasicBlock &block, const BasicBlock *next) {
  return guards.get({&block, next}, [&] {
    return gatherGuards(*this, block, next ? conditionsOf(block, next) : ArrayRef<Guard>(),
                        guardStorage);
  });
}

const ConstantRange &Core::mergedRangeOf(const PHINode &phi) {
  return mergedRanges.get(&phi, [&] { return Scope::mergeIncoming(*this, phi); });
}

const LoopBehaviour &Core::behaviourOf(const Loop &loop) {
  return behaviours.get(&loop, [&] { return studyBehaviour(*this, loop); });
}

const LoopCounts &Core::countsOf(const Loop &loop, Counting counting) {
  if (counting == Counting::Alone)
    return countsAlone.get(&loop, [&] { return countLoop(*this, loop, counting); });
  return countsInNest.solve(&loop, [&](const Loop *next, auto &work) -> std::optional<LoopCounts> {
    const Loop *parent = next->getParentLoop();
    if (parent && !areKnown<const Loop *>(countsInNest, parent, work))
      return std::nullopt;
    return countLoop(*this, *next, counting);
  });
}

const RecurrenceFacts &Core::factsOfRecurrence(Ref recurrence) {
  return recurrenceFacts.get(recurrence, [&] { return studyRecurrence(*this, recurrence); });
}

Ref Core::refined(Ref expr) {
  if (!expr->hasBlockedRecurrence())
    return expr;
  return refinements.get(expr, [&] { return refineExpression(*this, expr); });
}

const Description &Core::describe(const Value &value) {
  return descriptions.solve(
      &value, [&](const Value *next, auto &work) -> std::optional<Description> {
        if (!areKnown<const Value *>(descriptions, descriptionInputs(*this, *next), work))
          return std::nullopt;
        return describeValue(*this, *next);
      });
}

} // namespace scevtrack::scev
