#include "worker/scev/facts/Scope.h"

#include "worker/scev/facts/Guards.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {

Scope Scope::within(const BasicBlock &inner, const BasicBlock *edgeTo) const {
  Scope scope(core, inner);
  scope.next = edgeTo;
  scope.counted = counted;
  scope.counting = counting;
  scope.ownCounts = ownCounts;
  return scope;
}

const LoopCounts *Scope::countsOf(const Loop &loop) {
  if (&loop == counted)
    return ownCounts;
  if (counting == Counting::Alone)
    return nullptr;
  bool inNest = !mergeBudget && (!counted || loop.contains(counted));
  return &core.countsOf(loop, inNest ? Counting::InNest : Counting::Alone);
}

void Scope::assume(Ref a, const ConstantRange &range) {
  auto [base, offset] = algebra.split(a);
  assumptions.push_back({base, shifted(range, -offset)});
  answers.clear();
}

void Scope::assume(const Condition &condition) {
  if (condition.isComparison())
    appendGuards(core, condition, assumedGuards);
  else
    assumedNoWrap.push_back(condition);
  answers.clear();
}

void Scope::adoptPremises() {
  auto isAvailable = [&](Ref a) {
    return !a->place() || core.dominators.dominates(a->place()->block, block);
  };
  for (const Condition &premise : core.premises)
    if (!premise.isComparison() || (isAvailable(premise.left) && isAvailable(premise.right)))
      assume(premise);
}

void Scope::assumeDefined(const Value &value) {
  constexpr size_t mostValues = 16;
  const Place &header = core.headerOf(*counted);
  SmallVector<const Value *, mostValues + 4> work{&value};
  for (size_t next = 0; next < work.size() && next < mostValues; ++next) {
    const auto *instruction = dyn_cast<Instruction>(work[next]);
    if (!instruction || !isAnalysable(*instruction))
      continue;
    const ValueFacts &facts = core.factsOf(*instruction);
    if (facts.expr->is(Kind::Opaque) || facts.expr->constant())
      continue;
    if (facts.expr->isDefinedBefore(header) && !isFull(facts.bounds.range))
      assume(algebra.address(facts.expr), facts.bounds.range);

    // These are poison if an operand is.
    if (isa<BinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(instruction)) {
      for (const Value *operand : instruction->operands())
        if (isa<Instruction>(operand))
          work.push_back(operand);
    } else if (const auto *phi = dyn_cast<PHINode>(instruction)) {
      if (phi->getNumIncomingValues() == 1)
        work.push_back(phi->getIncomingValue(0));
      else if (phi->getParent() == counted->getHeader())
        work.push_back(startOf(*phi, *counted));
    }
  }
}

} // namespace scevtrack::scev
