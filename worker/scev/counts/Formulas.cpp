// The parts that the formulas of counts share.
#include "worker/scev/counts/Exit.h"

using namespace llvm;

namespace scevtrack::scev {

Ref nonZero(Exit &exit, Ref stride) {
  // What the exit's scope assumes is not true where the test never runs, yet a count can be
  // evaluated there. So only the guards of the loop itself can spare the maximum.
  Algebra &algebra = exit.algebra();
  Scope entry(exit.counted.core, exit.counted.loop, Counting::Alone);
  if (entry.isKnown(CmpInst::ICMP_NE, stride, algebra.constant(stride->width(), 0)))
    return stride;
  return algebra.extreme(Kind::UMax, {algebra.constant(stride->width(), 1), stride});
}

Ref quotient(Exit &exit, Ref distance, const APInt &stride) {
  Algebra &algebra = exit.algebra();
  if (stride.isOne() || distance->constant() || stride.isNegative())
    return algebra.divide(distance, stride);
  // (4n - 4) / 4 is n - 1, if that is small enough for 4 times it not to wrap.
  SmallVector<Ref, 4> terms;
  for (Ref term : distance->is(Kind::Add) ? distance->operands() : distance) {
    const APInt *factor = term->is(Kind::Mul) ? term->operand(0)->constant() : term->constant();
    if (!factor || !factor->srem(stride).isZero())
      return algebra.divide(distance, stride);
    SmallVector<Ref, 4> factors(term->operands());
    Ref divided = algebra.constant(factor->sdiv(stride));
    if (!factors.empty())
      factors[0] = divided;
    terms.push_back(factors.empty() ? divided : algebra.rebuild(term, factors));
  }
  Ref candidate = algebra.add(terms);
  bool overflows = false;
  (void)exit.scope.range(candidate, Sign::Unsigned).getUnsignedMax().umul_ov(stride, overflows);
  return overflows ? algebra.divide(distance, stride) : candidate;
}

Ref divideRoundingUp(Algebra &algebra, Ref a, Ref divisor) {
  Ref any = algebra.extreme(Kind::UMin, {algebra.constant(a->width(), 1), a});
  return algebra.add(any, algebra.divide(algebra.subtract(a, any), divisor));
}

bool isHalfOf(Algebra &algebra, Ref half, Ref whole, bool isNonNegative) {
  Ref one = algebra.constant(whole->width(), 1);
  Ref two = algebra.add(one, one);
  return half == algebra.divide(whole, two) ||
         (isNonNegative && (half == algebra.bitwise(Kind::SDiv, {whole, two}) ||
                            half == algebra.bitwise(Kind::AShr, {whole, one})));
}

Ref digitsOf(Algebra &algebra, Ref a, Ref base) {
  unsigned width = a->width();
  const APInt *radix = base->constant();
  if (radix && radix->isPowerOf2()) {
    unsigned bits = radix->logBase2();
    Ref length =
        algebra.subtract(algebra.constant(width, width + bits - 1), algebra.bitwise(Kind::Ctlz, a));
    return algebra.divide(length, APInt(width, bits));
  }
  // x / base has one digit less than x, which is x's logarithm.
  if (const APInt *divisor = a->is(Kind::UDiv) ? a->operand(1)->constant() : nullptr;
      radix && divisor && divisor->urem(*radix).isZero())
    return algebra.bitwise(Kind::ULog,
                           {algebra.divide(a->operand(0), divisor->udiv(*radix)), base});
  return algebra.add(algebra.extreme(Kind::UMin, {algebra.constant(width, 1), a}),
                     algebra.bitwise(Kind::ULog, {a, base}));
}

Ref afterFirstPass(Exit &exit, const Condition &firstTest, Ref count, Ref late) {
  auto [stay, first, bound, noWrap] = firstTest;
  // With no other way out, a loop that passes once and ends has used it.
  if (late && !exit.scope.isDefined(late, {first, bound}) && !exit.isOnlyWayOut())
    return nullptr;
  if (exit.scope.isKnown(stay, first, bound))
    return count;
  return exit.algebra().select(stay, first, bound, count,
                               exit.algebra().constant(count->width(), 0));
}

bool isGranted(Exit &exit, const Condition &condition) {
  if (exit.scope.isKnown(condition.predicate, condition.left, condition.right))
    return true;
  if (!exit.conditions || exit.scope.isKnown(CmpInst::getInversePredicate(condition.predicate),
                                             condition.left, condition.right))
    return false;
  exit.conditions->push_back(condition);
  return true;
}

Ref unlessMissed(Exit &exit, const Condition &hit, Ref count) {
  if (exit.mustFire() || isGranted(exit, hit))
    return count;
  Ref ceiling = exit.counted.ceiling;
  if (!ceiling)
    return nullptr;
  Algebra &algebra = exit.algebra();
  unsigned width = std::max(count->width(), ceiling->constant()->getActiveBits());
  return algebra.select(hit.predicate, hit.left, hit.right,
                        algebra.extend(count, Sign::Unsigned, width),
                        algebra.resize(ceiling, Sign::Unsigned, width));
}

} // namespace scevtrack::scev
