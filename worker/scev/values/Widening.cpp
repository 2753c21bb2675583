// Extends a value through the flags of the instructions that compute it.
//
// If `sext(add nsw a, b)` is not poison, the add did not overflow, so it is sext(a) + sext(b). That
// follows the IR and not the expression: a twin of the add without the flag gains nothing, and
// `sext({s+1,+,1})` never becomes {sext(s)+1,+,1} unless an instruction vouches for s + 1.
#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// How to extend the step of a recurrence whose value is extended with `sign`.
std::optional<Sign> signOfStep(Sign sign, Wraps noWrap) {
  if (sign == Sign::Unsigned && (noWrap & Nuw))
    return Sign::Unsigned;
  if (noWrap & wrapFor(sign))
    return Sign::Signed;
  return std::nullopt;
}

class Widener {
public:
  Widener(Core &core, unsigned width) : core(core), algebra(core.algebra), width(width) {}

  Ref widen(const Value &value, Sign sign) {
    const ValueFacts &facts = core.factsOf(value);
    // What is invariant stays whole, so that guards on it still apply.
    if (facts.expr->hasRecurrence()) {
      if (budget > 0) {
        --budget;
        if (Ref result = throughInstruction(value, facts, sign))
          return result;
      }
      if (Ref result = widenRecurrence(algebra, facts.expr, sign, width, facts.noWrap))
        return result;
    }
    bool eitherSign = !facts.expr->hasRecurrence() && facts.bounds.range.isAllNonNegative();
    return algebra.extend(facts.expr, eitherSign ? Sign::Unsigned : sign, width);
  }

private:
  Ref throughInstruction(const Value &value, const ValueFacts &facts, Sign sign) {
    if (const auto *phi = dyn_cast<PHINode>(&value))
      return throughPhi(*phi, facts, sign);
    if (isa<SExtInst>(value) ? sign == Sign::Signed : isa<ZExtInst>(value)) {
      const auto &extension = cast<Instruction>(value);
      Ref result =
          widen(*extension.getOperand(0), isa<SExtInst>(value) ? Sign::Signed : Sign::Unsigned);
      return result->hasBlockedRecurrence() ? nullptr : result;
    }
    if (const auto *truncation = dyn_cast<TruncInst>(&value))
      return throughTruncation(*truncation, sign);

    std::optional<Arithmetic> arithmetic = asArithmetic(value);
    if (!arithmetic || !(arithmetic->flags & (sign == Sign::Signed ? Nsw : Nuw)))
      return nullptr;
    Ref a = widen(*arithmetic->left, sign);
    if (arithmetic->opcode == Instruction::Shl) {
      const APInt *amount = core.factsOf(*arithmetic->right).expr->constant();
      return amount ? algebra.scale(a, APInt(width, 1) << amount->getLimitedValue(width)) : nullptr;
    }
    Ref b = widen(*arithmetic->right, sign);
    if (arithmetic->opcode == Instruction::Mul)
      return algebra.multiply(a, b);
    return arithmetic->opcode == Instruction::Add ? algebra.add(a, b) : algebra.subtract(a, b);
  }

  Ref throughPhi(const PHINode &phi, const ValueFacts &facts, Sign sign) {
    if (phi.getNumIncomingValues() == 1)
      return widen(*phi.getIncomingValue(0), sign);
    const Loop *loop = facts.expr->loop();
    std::optional<Sign> stepSign = signOfStep(sign, facts.noWrap);
    if (!loop || loop->getHeader() != phi.getParent() || !facts.expr->isAffine() || !stepSign)
      return nullptr;
    return algebra.recurrence(
        {widen(*startOf(phi, *loop), sign), algebra.extend(facts.expr->step(), *stepSign, width)},
        *loop);
  }

  /// Extending undoes a truncation that lost nothing.
  Ref throughTruncation(const TruncInst &truncation, Sign sign) {
    const ValueFacts &source = core.factsOf(*truncation.getOperand(0));
    unsigned narrow = truncation.getType()->getIntegerBitWidth();
    bool lossless =
        sign == Sign::Signed
            ? truncation.hasNoSignedWrap() || source.bounds.range.getMinSignedBits() <= narrow
            : truncation.hasNoUnsignedWrap() || source.bounds.range.getActiveBits() <= narrow;
    if (!lossless)
      return nullptr;
    return source.expr->width() >= width ? algebra.truncate(source.expr, width)
                                         : widen(*truncation.getOperand(0), sign);
  }

  Core &core;
  Algebra &algebra;
  unsigned width;
  /// Instructions to look through.
  unsigned budget = 16;
};

} // namespace

Ref widen(Core &core, const Value &value, Sign sign, unsigned width) {
  return Widener(core, width).widen(value, sign);
}

Ref widenRecurrence(Algebra &algebra, Ref a, Sign sign, unsigned width, Wraps noWrap) {
  std::optional<Sign> stepSign = signOfStep(sign, noWrap);
  if (!a->isAffine() || !stepSign)
    return nullptr;
  return algebra.recurrence(
      {algebra.extend(a->start(), sign, width), algebra.extend(a->step(), *stepSign, width)},
      *a->loop());
}

} // namespace scevtrack::scev
