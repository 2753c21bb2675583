// for (x = a; x <= b; x *= c), also with <, with shifts, and for (x = a; x != b; x <<= s).
//
// If x does not wrap, the test passes in iteration k just if c^k <= b / a, so the count is the
// number of digits that b / a has in base c. If it may wrap there is no closed form: the bits that
// are left may pass the bound at any later shift. A lone bit is the exception, as it leaves
// nothing.
//
// A shift adds s zeros at the bottom, so only one iteration can have as many zeros as b has.
#include "worker/scev/counts/Order.h"
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

ExitCount countToEquality(Exit &exit, const Progression &progression, Ref bound) {
  Algebra &algebra = exit.algebra();
  unsigned width = bound->width();
  Ref bits = algebra.constant(width, progression.ratio->constant()->logBase2());
  Ref zeros = algebra.subtract(algebra.bitwise(Kind::Cttz, bound),
                               algebra.bitwise(Kind::Cttz, progression.first));
  Ref count = algebra.divide(algebra.add(zeros, *bits->constant() - 1), bits);
  APInt most(32, divideCeil(width, bits->constant()->getZExtValue()));
  if (bound->isZero())
    return exactly(exit, count, most);
  Ref reached = algebra.multiply(progression.first,
                                 algebra.bitwise(Kind::Pow2, algebra.multiply(count, bits)));
  Ref exact = unlessMissed(exit, Condition::comparison(CmpInst::ICMP_EQ, reached, bound), count);
  if (!exact)
    return ExitCount::unknown(Reason::MayBeEndless);
  return exactly(exit, exact, exact == count ? std::optional(most) : std::nullopt);
}

bool cannotWrap(Exit &exit, const Test &test, const Progression &progression) {
  Algebra &algebra = exit.algebra();
  Order order = Order::of(test.stay);
  unsigned width = progression.first->width();
  const APInt &ratio = *progression.ratio->constant();
  if (progression.noWrap & (order.sign == Sign::Signed ? Nsw : Nuw))
    return true;
  // A lone bit goes on to the sign and then to 0, which both pass.
  const APInt *first = progression.first->constant();
  if (((first && first->isPowerOf2()) || progression.first->is(Kind::Pow2)) && ratio.isPowerOf2() &&
      (exit.mustFire() || (progression.runsOut && exit.alwaysRunsAgain())))
    return true;
  APInt safe = order.end(width).udiv(ratio) + CmpInst::isStrictPredicate(test.stay);
  return (order.sign == Sign::Unsigned ||
          isGranted(exit, Condition::comparison(CmpInst::ICMP_SGE, progression.first,
                                                algebra.constant(width, 0)))) &&
         (test.right.range.icmp(order.notAfter(), safe) ||
          isGranted(exit, Condition::comparison(order.notAfter(), test.right.expr,
                                                algebra.constant(safe))));
}

ExitCount countToLimit(Exit &exit, const Test &test, const Progression &progression) {
  if (!cannotWrap(exit, test, progression))
    return ExitCount::unknown(Reason::MayWrap);
  Algebra &algebra = exit.algebra();
  Ref first = progression.first;
  Ref bound = test.right.expr;
  Ref last = CmpInst::isStrictPredicate(test.stay) ? algebra.add(bound, -1) : bound;
  Ref count = digitsOf(algebra, algebra.divide(last, nonZero(exit, first)), progression.ratio);
  Predicate isPositive = CmpInst::isSigned(test.stay) ? CmpInst::ICMP_SGT : CmpInst::ICMP_NE;
  Ref zero = algebra.constant(first->width(), 0);
  // What is not positive never gets there.
  bool isVouchedFor = progression.origin &&
                      (progression.noWrap & (CmpInst::isSigned(test.stay) ? Nsw : Nuw)) &&
                      exit.scope.isKnown(isPositive, progression.origin, zero);
  if (!isVouchedFor && !test.left.range.icmp(isPositive, *zero->constant()))
    count = unlessMissed(exit, Condition::comparison(isPositive, first, zero), count);
  if (!count)
    return ExitCount::unknown(Reason::MayBeEndless);
  return exactly(exit, afterFirstPass(exit, Condition::comparison(test.stay, first, bound), count));
}

} // namespace

std::optional<ExitCount> countGrowing(Exit &exit, const Test &test) {
  Ref bound = test.right.expr;
  std::optional<Progression> progression =
      exit.isInvariant(bound) ? asProgression(exit, test.left.expr, test.left.value) : std::nullopt;
  if (!progression || progression->operation != Kind::Mul || bound->width() < 3)
    return std::nullopt;
  if (test.stay == CmpInst::ICMP_NE || (test.stay == CmpInst::ICMP_UGT && bound->isZero()))
    return progression->ratio->constant()->isPowerOf2()
               ? std::optional(countToEquality(exit, *progression, bound))
               : std::nullopt;
  // The top bit gets to the sign.
  if (test.stay == CmpInst::ICMP_SGT && bound->isZero() && *progression->ratio->constant() == 2)
    return exactly(exit,
                   afterFirstPass(exit, Condition::comparison(test.stay, progression->first, bound),
                                  exit.algebra().bitwise(Kind::Ctlz, progression->first)));
  return ICmpInst::isRelational(test.stay) && Order::of(test.stay).rises
             ? std::optional(countToLimit(exit, test, *progression))
             : std::nullopt;
}

} // namespace scevtrack::scev
