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
bool areKnown(Memo<Key, Result> &memo, ArrayRef<Key> inputs, SmallVectorImpl<Key> &work) {
  size_t before = work.size();
  for (Key input : inputs)
    if (!memo.find(input))
      work.push_back(input);
  return work.size() == before;
}

} // namespace

Core::Core(const Function &function, const DominatorTree &dominators, const LoopInfo &loops,
           bool isTracking)
    : function(function), layout(function.getDataLayout()), dominators(dominators), loops(loops),
      moduleHasAssumptions(declaresAssumptions(*function.getParent())), graph(isTracking),
      places(dominators, loops), inputs(function, dominators, loops, places, graph),
      algebra(places), valueFacts(graph, guessValues(loops)) {}

bool Core::settle() {
  return (moduleHasAssumptions || !declaresAssumptions(*function.getParent())) && inputs.settle();
}

bool Core::isOnlyWayIn(const BasicBlock &from, const BasicBlock &to) {
  const Loop *loop = places.of(to).loop;
  bool isHeader = loop && loop->getHeader() == &to;
  return all_of(predecessors(&to), [&](const BasicBlock *source) {
    return source == &from || (isHeader && contains(*loop, source));
  });
}

Ref Core::leafOf(const Value &value) {
  if (isReachable(value))
    if (Ref own = factsOf(value).expr; own->is(Kind::Opaque) && &own->value() == &value)
      return own;
  return standIns.get(&value, [&] {
    inputs.read(value);
    return algebra.leaf(value, widthOf(*value.getType()));
  });
}

Ref Core::adopt(Ref expr) {
  return algebra.adopt(expr, [&](const Value &value) { return leafOf(value); });
}

/// A result that is filed under an expression lasts no longer than that expression's parts.
void Core::readParts(Ref key) {
  if (!graph.isRecording() || key->constant())
    return;
  if (key->is(Kind::Opaque))
    leafOf(key->value());
  else if (key->loop())
    inputs.readEdges(*key->header().block);
  for (Ref operand : key->operands())
    readParts(operand);
}

const ValueFacts &Core::solveFacts(const Value &value) {
  // Most values need no others, and so no worklist.
  if (isLeaf(value))
    return valueFacts.add(&value, [&] { return deriveLeaf(*this, value); });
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

Guards Core::guardsOf(const Viewpoint &viewpoint) {
  return guards.get(viewpoint, [&] { return gatherGuards(*this, viewpoint, guardStorage); });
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
  if (const LoopCounts *known = countsInNest.find(&loop))
    return *known;
  return countsInNest.solve(&loop, [&](const Loop *next, auto &work) -> std::optional<LoopCounts> {
    const Loop *parent = next->getParentLoop();
    if (parent && !areKnown<const Loop *>(countsInNest, parent, work))
      return std::nullopt;
    return countLoop(*this, *next, counting);
  });
}

const RecurrenceFacts &Core::factsOfRecurrence(Ref recurrence) {
  return recurrenceFacts.get(recurrence, [&] {
    readParts(recurrence);
    return studyRecurrence(*this, recurrence);
  });
}

Ref Core::refined(Ref expr) {
  if (!expr->hasBlockedRecurrence())
    return expr;
  return refinements.get(expr, [&] {
    readParts(expr);
    return refineExpression(*this, expr);
  });
}

const PredicatedCount &Core::predicatedCountOf(const Loop &loop) {
  return predicatedCounts.get(&loop, [&] { return countWithConditions(*this, loop); });
}

const RefinedFacts &Core::describe(const Value &value) {
  if (const RefinedFacts *known = descriptions.find(&value))
    return *known;
  return descriptions.solve(
      &value, [&](const Value *next, auto &work) -> std::optional<RefinedFacts> {
        if (!areKnown<const Value *>(descriptions, descriptionInputs(*this, *next), work))
          return std::nullopt;
        return describeValue(*this, *next);
      });
}

} // namespace scevtrack::scev
