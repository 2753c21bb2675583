// Selects, and phis that act as selects, which are minima or maxima in disguise.
//
// A select is not poison just because the arm that it passes over is. So an arm's leaves may appear
// only where the condition or the other arm has them too, or behind a umin_seq.
#include "worker/scev/values/Values.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// c ? x : k = k + (c umin_seq (x - k)), in one bit.
Ref ofBooleans(Algebra &algebra, Ref condition, Ref ifTrue, Ref ifFalse) {
  if (!ifFalse->constant()) {
    std::swap(ifTrue, ifFalse);
    condition = algebra.complement(condition);
  }
  if (!ifFalse->constant())
    return nullptr;
  return algebra.add(
      ifFalse, algebra.extreme(Kind::UMinSeq, {condition, algebra.subtract(ifTrue, ifFalse)}));
}

/// a > b ? a + d : b + d = max(a, b) + d, and a > b ? b + d : a + d = min(a, b) + d.
Ref ofOrdering(Algebra &algebra, Sign sign, Ref a, Ref b, Ref ifTrue, Ref ifFalse) {
  if (Ref rest = algebra.subtract(ifTrue, a); rest == algebra.subtract(ifFalse, b))
    return algebra.add(algebra.extreme(maximumKind(sign), {a, b}), rest);
  if (Ref rest = algebra.subtract(ifTrue, b); rest == algebra.subtract(ifFalse, a))
    return algebra.add(algebra.extreme(minimumKind(sign), {a, b}), rest);
  return nullptr;
}

Ref ofZeroTest(Algebra &algebra, Ref x, Ref ifZero, Ref otherwise) {
  // x == 0 ? c + d : x + d = umax(x, c) + d, for c of 0 or 1.
  Ref rest = algebra.subtract(otherwise, x);
  if (Ref least = algebra.subtract(ifZero, rest); least->isZero() || least->isOne())
    return algebra.add(algebra.extreme(Kind::UMax, {x, least}), rest);
  // x == 0 ? 0 : umin(x, y) = x umin_seq y.
  if (ifZero->isZero() && (otherwise->is(Kind::UMin) || otherwise->is(Kind::UMinSeq)) &&
      is_contained(otherwise->operands(), x)) {
    SmallVector<Ref, 4> operands{x};
    append_range(operands, otherwise->operands());
    return algebra.extreme(Kind::UMinSeq, operands);
  }
  return nullptr;
}

/// The successor of `fork` by which every path runs that brings `phi` one of its values, or null.
const BasicBlock *sideOfFork(Core &core, const DomTreeNode &fork, const PHINode &phi,
                             unsigned incoming) {
  constexpr unsigned mostDominators = 64;
  const DomTreeNode *node = core.dominators.getNode(phi.getIncomingBlock(incoming));
  if (node == &fork)
    return phi.getParent();
  for (unsigned steps = 0; steps < mostDominators; ++steps, node = node->getIDom()) {
    const BasicBlock *block = node->getBlock();
    core.inputs.readEdges(*block);
    if (node->getIDom() == &fork)
      return block != phi.getParent() && core.isOnlyWayIn(*fork.getBlock(), *block) ? block
                                                                                    : nullptr;
  }
  return nullptr;
}

} // namespace

std::optional<Choice> asChoice(Core &core, const PHINode &phi,
                               function_ref<bool(const Value &, const BasicBlock &)> isWanted) {
  auto isReachable = [&](const BasicBlock *block) {
    return core.dominators.isReachableFromEntry(block);
  };
  if (phi.getNumIncomingValues() != 2 || !all_of(phi.blocks(), isReachable))
    return std::nullopt;
  const DomTreeNode &fork = *core.dominators.getNode(phi.getParent())->getIDom();
  core.inputs.read(*fork.getBlock()->getTerminator());
  const auto *branch = dyn_cast<BranchInst>(fork.getBlock()->getTerminator());
  if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return std::nullopt;
  core.inputs.read(*branch->getCondition());
  if (!isWanted(*branch->getCondition(), *fork.getBlock()))
    return std::nullopt;

  std::array sides{sideOfFork(core, fork, phi, 0), sideOfFork(core, fork, phi, 1)};
  for (unsigned first : {0, 1})
    if (sides[first] == branch->getSuccessor(0) && sides[1 - first] == branch->getSuccessor(1))
      return Choice{branch->getCondition(), phi.getIncomingValue(first),
                    phi.getIncomingValue(1 - first)};
  return std::nullopt;
}

bool mayPickAnExtreme(const Value &condition) {
  const auto *test = dyn_cast<ICmpInst>(&condition);
  if (!test || !test->getOperand(0)->getType()->isIntegerTy())
    return false;
  const auto *literal = dyn_cast<ConstantInt>(test->getOperand(1));
  return test->isRelational() || (literal && literal->isZero());
}

Ref expressionOfChoice(Core &core, const Choice &choice) {
  Algebra &algebra = core.algebra;
  Ref ifTrue = core.factsOf(*choice.ifTrue).expr;
  Ref ifFalse = core.factsOf(*choice.ifFalse).expr;
  unsigned width = ifTrue->width();
  if (const auto *fixed = dyn_cast<ConstantInt>(choice.condition))
    return fixed->isOne() ? ifTrue : ifFalse;
  if (ifTrue == ifFalse)
    return ifTrue;
  if (width == 1)
    return ofBooleans(algebra, core.factsOf(*choice.condition).expr, ifTrue, ifFalse);

  if (!mayPickAnExtreme(*choice.condition))
    return nullptr;
  const auto *test = cast<ICmpInst>(choice.condition);
  if (test->getOperand(0)->getType()->getIntegerBitWidth() > width)
    return nullptr;
  Predicate predicate = test->getPredicate();
  Sign sign = signOf(predicate);
  Ref a = algebra.extend(core.factsOf(*test->getOperand(0)).expr, sign, width);
  Ref b = algebra.extend(core.factsOf(*test->getOperand(1)).expr, sign, width);
  if (test->isEquality()) {
    if (predicate == CmpInst::ICMP_NE)
      std::swap(ifTrue, ifFalse);
    return ofZeroTest(algebra, a, ifTrue, ifFalse);
  }
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate))
    std::swap(a, b);
  return ofOrdering(algebra, sign, a, b, ifTrue, ifFalse);
}

} // namespace scevtrack::scev
