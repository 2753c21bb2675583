// Divisions in counts.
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

} // namespace scevtrack::scev
