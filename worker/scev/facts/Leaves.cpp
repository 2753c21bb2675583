// The range of an opaque leaf in a scope. Guards and counts may say more of the values behind it
// than its own bounds do: `n / 2` is small where n is, and so is a phi whose every value was
// tested.
#include "worker/scev/facts/Scope.h"
#include "worker/scev/values/Syntax.h"

#include <llvm/IR/GlobalVariable.h>

using namespace llvm;

namespace scevtrack::scev {

ConstantRange Scope::rangeOfValue(const Value &value, Sign sign) {
  if (!isAnalysable(value))
    return ConstantRange::getFull(value.getType()->getIntegerBitWidth());
  const ValueFacts &facts = core.factsOf(value);
  ConstantRange result = range(facts.expr, sign);
  narrow(result, facts.bounds.range, preferring(sign));
  return result;
}

ConstantRange Scope::rangeOfLeaf(const Value &value, Sign sign) {
  constexpr unsigned deepestQuestion = 8;
  const Bounds &bounds = core.factsOf(value).bounds;
  Bounds result = bounds;
  if (const auto *phi = dyn_cast<PHINode>(&value); phi && value.getType()->isIntegerTy()) {
    if (mergeBudget && questionDepth <= deepestQuestion)
      narrow(result.range, mergeIncoming(core, *phi, *mergeBudget, questionDepth),
             preferring(sign));
    else if (!mergeBudget && counting == Counting::InNest)
      narrow(result.range, core.mergedRangeOf(*phi), preferring(sign));
  } else if (isa<AllocaInst, GlobalVariable>(value)) {
    // No object reaches round the end of the address space, not even with one byte more.
    bool mayBeNull = false;
    bool mayBeFreed = false;
    uint64_t size = value.getPointerDereferenceableBytes(core.layout, mayBeNull, mayBeFreed);
    unsigned width = bounds.range.getBitWidth();
    if (size > 0 && isUIntN(width, size) && core.hasPlainAddresses(*value.getType()))
      narrow(result.range, {APInt::getZero(width), -APInt(width, size)}, ConstantRange::Unsigned);
  } else if (boundsNeedOperands(value) && steps > 0 && questionDepth <= deepestQuestion) {
    --steps;
    auto ofOperand = [&](const Value &operand) { return Bounds{rangeOfValue(operand, sign)}; };
    narrow(result.range, boundsFromOperands(value, bounds.range.getBitWidth(), ofOperand).range,
           preferring(sign));
  }
  return result.aligned(sign);
}

ConstantRange Scope::mergeIncoming(Core &core, const PHINode &phi) {
  unsigned budget = 12;
  core.inputs.read(phi);
  return mergeIncoming(core, phi, budget, 0);
}

ConstantRange Scope::mergeIncoming(Core &core, const PHINode &phi, unsigned &budget,
                                   unsigned depth) {
  constexpr unsigned mostIncoming = 256;
  unsigned width = phi.getType()->getIntegerBitWidth();
  ConstantRange all = ConstantRange::getEmpty(width);
  // A header's phi would only lead back to itself.
  if (phi.getNumIncomingValues() > mostIncoming || core.loops.isLoopHeader(phi.getParent()))
    return ConstantRange::getFull(width);
  for (auto [incoming, from] : zip(phi.incoming_values(), phi.blocks())) {
    if (const auto *literal = dyn_cast<ConstantInt>(incoming)) {
      all = all.unionWith(literal->getValue());
    } else if (core.dominators.isReachableFromEntry(from)) {
      if (budget == 0 || all.isFullSet())
        return ConstantRange::getFull(width);
      --budget;
      Scope edge(core, *from);
      edge.next = phi.getParent();
      edge.mergeBudget = &budget;
      edge.questionDepth = depth;
      edge.steps = 2;
      all = all.unionWith(edge.rangeOfValue(*incoming, Sign::Signed));
    }
  }
  return all;
}

} // namespace scevtrack::scev
