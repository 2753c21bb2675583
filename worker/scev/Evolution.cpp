#include "worker/scev/Evolution.h"

#include "worker/scev/facts/Scope.h"

using namespace llvm;

namespace scevtrack::scev {

Evolution::Evolution(const Function &function, const DominatorTree &dominators,
                     const LoopInfo &loops)
    : core(std::make_unique<Core>(function, dominators, loops)) {}

Evolution::~Evolution() = default;

/// Code that cannot be reached may use its own result, so the strata do not hold there.
bool Evolution::isReachable(const Value &value) const {
  const auto *instruction = dyn_cast<Instruction>(&value);
  return !instruction || core->dominators.isReachableFromEntry(instruction->getParent());
}

Description Evolution::describe(const Value &value) {
  if (!isReachable(value)) {
    unsigned width = core->widthOf(*value.getType());
    return {core->algebra.opaque(value, width), Bounds::unknown(width)};
  }
  const ValueFacts &facts = core->factsOf(value);
  if (!facts.followsLoop || (facts.expr->isPointer() && !facts.expr->hasBlockedRecurrence()))
    return {facts.expr, facts.bounds, facts.noWrap};
  return core->describe(value);
}

Ref Evolution::valueAt(const Value &value, const BasicBlock &place) {
  Ref expr = describe(value).expr;
  return core->dominators.isReachableFromEntry(&place) ? Scope(*core, place).afterLoops(expr, place)
                                                       : expr;
}

const LoopCounts &Evolution::counts(const Loop &loop) {
  return core->countsOf(loop, Counting::InNest);
}

bool Evolution::isKnown(Predicate predicate, const Value &a, const Value &b,
                        const BasicBlock &place) {
  if (!core->dominators.isReachableFromEntry(&place) || isa<UndefValue>(a) || isa<UndefValue>(b) ||
      (a.getType()->isPointerTy() && !core->hasPlainAddresses(*a.getType())))
    return false;
  Scope scope(*core, place);
  auto expressionOf = [&](const Value &value) {
    Ref expr = core->algebra.address(core->factsOf(value).expr);
    scope.assume(expr, describe(value).bounds.range);
    return expr;
  };
  Ref left = expressionOf(a);
  Ref right = expressionOf(b);
  return scope.isKnown(predicate, left, right);
}

} // namespace scevtrack::scev
