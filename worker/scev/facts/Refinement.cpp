#include "worker/scev/facts/Refinement.h"

#include "worker/scev/facts/Scope.h"
#include "worker/scev/values/Values.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// A counter takes its range from its loop. What is computed from one takes it from its operands.
bool isCounter(Ref a) { return a->isAffine() && !a->isPointer() && a->step()->constant(); }

bool refinesByOperands(const Value &value, const ValueFacts &facts) {
  return facts.followsLoop && !isCounter(facts.expr) && boundsNeedOperands(value);
}

} // namespace

Ref unblockRecurrences(Algebra &algebra, Ref a, function_ref<Wraps(Ref, Wraps)> noWrapOf) {
  if (!a->hasBlockedRecurrence() || a->isOversized())
    return a;
  SmallVector<Ref, 4> operands;
  for (Ref operand : a->operands())
    operands.push_back(unblockRecurrences(algebra, operand, noWrapOf));

  Ref inner = operands[0];
  Ref unblocked = nullptr;
  if (inner->isAffine() && a->is(Kind::ZExt))
    unblocked =
        widenRecurrence(algebra, inner, Sign::Unsigned, a->width(), noWrapOf(inner, Nuw | Nusw));
  else if (inner->isAffine() && a->is(Kind::SExt))
    unblocked = widenRecurrence(algebra, inner, Sign::Signed, a->width(), noWrapOf(inner, Nsw));
  else if (inner->isAffine() && a->is(Kind::UDiv) && operands[1]->constant() &&
           !operands[1]->isZero() &&
           divideRecurrence(algebra, inner, *operands[1]->constant(), Nusw))
    unblocked =
        divideRecurrence(algebra, inner, *operands[1]->constant(), noWrapOf(inner, Nuw | Nusw));
  // Its start may be a recurrence of an outer loop, which is now blocked in its turn.
  Ref result =
      unblocked ? unblockRecurrences(algebra, unblocked, noWrapOf) : algebra.rebuild(a, operands);
  return result->isOversized() ? a : result;
}

RecurrenceFacts studyRecurrence(Core &core, Ref recurrence) {
  return Scope(core, *recurrence->loop()->getHeader()).travel(recurrence);
}

Ref refineExpression(Core &core, Ref a) {
  return unblockRecurrences(core.algebra, a, [&](Ref recurrence, Wraps wanted) {
    Wraps noWrap = core.factsOfRecurrence(recurrence).noWrap;
    return noWrap & wanted ? noWrap
                           : Scope(core, *recurrence->loop()->getHeader()).proveNoWrap(recurrence);
  });
}

SmallVector<const Value *, 2> descriptionInputs(Core &core, const Value &value) {
  SmallVector<const Value *, 2> inputs;
  if (refinesByOperands(value, core.factsOf(value)))
    for (const Value *operand : cast<User>(value).operands())
      if (isa<Instruction>(operand) && operand->getType()->isIntegerTy() &&
          core.factsOf(*operand).followsLoop)
        inputs.push_back(operand);
  return inputs;
}

RefinedFacts describeValue(Core &core, const Value &value) {
  const ValueFacts &facts = core.factsOf(value);
  RefinedFacts description{core.refined(facts.expr), facts.bounds};
  if (description.expr == facts.expr)
    description.noWrap = facts.noWrap;

  if (isCounter(description.expr) || (description.expr->isAffine() && isa<PHINode>(value))) {
    const RecurrenceFacts &travel = core.factsOfRecurrence(description.expr);
    description.noWrap |= travel.noWrap;
    narrow(description.bounds.range, travel.range);
  }
  if (refinesByOperands(value, facts)) {
    Bounds bounds = boundsFromOperands(value, facts.expr->width(), [&](const Value &operand) {
      const ValueFacts &plain = core.factsOf(operand);
      return plain.followsLoop ? core.describe(operand).bounds : plain.bounds;
    });
    narrow(description.bounds.range, bounds.range);
  }
  return description;
}

} // namespace scevtrack::scev
