// for (x = a; x >= b; x /= c), also with shifts, with > and != 0, and with signed numbers.
//
// Dividing k times by c is dividing once by c^k. So the test passes in iteration k just if
// c^k <= a / b, and the count is the number of digits that a / b has in base c. A negative number
// that rises towards 0 or -1 is the mirror image of a positive one.
//
// for (n = a; n > 1; n -= n / 2) is of this family too: it halves n - 1.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

std::optional<ExitCount> countRoundingUp(Exit &exit, const Test &test) {
  Algebra &algebra = exit.algebra();
  std::optional<Orbit> orbit = orbitOfTested(exit, test.left.expr);
  const APInt *limit = test.right.expr->constant();
  if (!orbit || !limit)
    return std::nullopt;
  // Only positive numbers may pass, unless the halving is unsigned.
  ConstantRange passing = ConstantRange::makeExactICmpRegion(test.stay, *limit);
  Ref two = algebra.constant(limit->getBitWidth(), 2);
  bool isSigned = passing.getUpper().isMinSignedValue();
  auto isHalf = [&](Ref half, Ref whole) { return isHalfOf(algebra, half, whole, isSigned); };
  Ref x = orbit->phi;
  Ref odd = algebra.extend(algebra.truncate(x, 1), Sign::Unsigned, x->width());
  Ref end = algebra.constant(passing.getUpper() - 1);
  bool halves = isHalf(algebra.subtract(x, orbit->next), x) ||
                isHalf(algebra.subtract(orbit->next, odd), x) ||
                (isHalf(orbit->next, algebra.add(x, 1)) &&
                 exit.scope.isKnown(CmpInst::ICMP_NE, orbit->start, end));
  if (!halves || (!isSigned && !passing.getUpper().isZero()) || passing.getLower().ult(2) ||
      (isSigned && passing.getLower().isNegative()) || passing.isFullSet())
    return std::nullopt;
  Ref count =
      digitsOf(algebra, algebra.divide(algebra.add(orbit->start, -1), passing.getLower() - 1), two);
  return exactly(
      exit,
      afterFirstPass(exit, Condition::comparison(test.stay, orbit->start, test.right.expr), count),
      APInt(32, limit->getBitWidth()));
}

/// Makes a test on the size of a signed number, such as `x + 9 >u 18`, one on an unsigned number.
bool dropSign(Algebra &algebra, Test &test, Progression &progression, const APInt &offset) {
  bool roundsDown = progression.operation == Kind::AShr;
  if (!test.right.expr->constant() || (!roundsDown && progression.operation != Kind::SDiv))
    return false;
  ConstantRange firing =
      shifted(ConstantRange::makeExactICmpRegion(test.stay, *test.right.expr->constant()).inverse(),
              -offset);
  APInt most = firing.getUpper() - 1;
  if (most.isNegative() || firing.getLower() != (roundsDown ? ~most : -most))
    return false;
  Ref x = progression.first;
  progression.first =
      algebra.extreme(Kind::SMax, {x, roundsDown ? algebra.complement(x) : algebra.negate(x)});
  progression.operation = Kind::UDiv;
  test.stay = CmpInst::ICMP_UGT;
  test.right.expr = algebra.constant(most);
  return true;
}

class Descent {
public:
  Descent(Exit &exit, const Test &test, const Progression &progression)
      : exit(exit), algebra(exit.algebra()), progression(progression), stay(test.stay),
        first(progression.first), bound(test.right.expr),
        firstTest(Condition::comparison(stay, first, bound)) {}

  std::optional<ExitCount> count() {
    if (!reflect() || (!ICmpInst::isGT(stay) && !ICmpInst::isGE(stay) && stay != CmpInst::ICMP_NE))
      return std::nullopt;
    bool isInclusive = ICmpInst::isGE(stay);
    Ref lowest = nonZero(exit, isInclusive ? bound : algebra.add(bound, 1));
    Ref ratio = algebra.extreme(Kind::UMax, {progression.ratio, number(2)});
    Ref count = digitsOf(algebra, algebra.divide(first, lowest), ratio);
    APInt most = exit.scope.range(count, Sign::Unsigned).getUnsignedMax();

    // Unsigned, a first test that fires gives a quotient of 0 by itself.
    bool isPlain = ratio->constant() && CmpInst::isUnsigned(stay) && !isMirrored &&
                   bound->constant() && !bound->constant()->isAllOnes();
    bool runsToZero = stay == CmpInst::ICMP_NE && bound->isZero() && ratio->constant();
    if (!isPlain && !runsToZero)
      count = afterFirstPass(exit, firstTest, count, ratio);
    if (!count)
      return ExitCount::unknown(Reason::MayBePoison);
    if (!arrives() && !exit.mustFire())
      return ExitCount::unknown(Reason::MayBeEndless);
    return exactly(exit, count, most);
  }

private:
  Ref number(int64_t value) { return algebra.constant(first->width(), value); }

  /// Makes a test on negative numbers one on their mirror images. False if there is no such thing.
  bool reflect() {
    bool roundsDown = progression.operation == Kind::AShr;
    if (progression.operation == Kind::UDiv)
      return true;

    isMirrored = stay == CmpInst::ICMP_SLT || stay == CmpInst::ICMP_SLE ||
                 (stay == CmpInst::ICMP_NE && roundsDown && bound == number(-1));
    if (isMirrored) {
      // Negation does not mirror the lowest number, and nothing is below that.
      if (!roundsDown && (!bound->constant() || bound->constant()->isMinSignedValue()))
        return false;
      first = roundsDown ? algebra.complement(first) : algebra.negate(first);
      bound = roundsDown ? algebra.complement(bound) : algebra.negate(bound);
      stay = CmpInst::getSwappedPredicate(stay);
    }
    return CmpInst::isSigned(stay) || (roundsDown && stay == CmpInst::ICMP_NE && bound->isZero()) ||
           holds(CmpInst::ICMP_SGE, first, number(0));
  }

  bool holds(Predicate predicate, Ref a, Ref b) { return exit.scope.isKnown(predicate, a, b); }

  /// Whether a test that passes at first is sure to fire as the formula says. If not, it never
  /// does.
  bool arrives() {
    auto granted = [&](Predicate predicate, Ref a, int64_t b) {
      return isGranted(exit, Condition::comparison(predicate, a, number(b)));
    };
    if (!progression.ratio->constant() && !holds(CmpInst::ICMP_UGE, progression.ratio, number(2)))
      return false;
    if (stay == CmpInst::ICMP_NE && bound->isZero())
      return progression.operation == Kind::UDiv || granted(CmpInst::ICMP_SGE, first, 0);
    if (stay == CmpInst::ICMP_NE)
      return bound->isOne() && progression.ratio == number(2) &&
             granted(CmpInst::ICMP_NE, first, 0);
    return stay == CmpInst::ICMP_UGT ||
           granted(stay == CmpInst::ICMP_SGT ? CmpInst::ICMP_SGE
                                             : CmpInst::getStrictPredicate(stay),
                   bound, 0);
  }

  Exit &exit;
  Algebra &algebra;
  const Progression &progression;
  Predicate stay;
  Ref first;
  Ref bound;
  const Condition firstTest;
  bool isMirrored = false;
};

} // namespace

std::optional<ExitCount> countShrinking(Exit &exit, const Test &test) {
  if (!exit.isInvariant(test.right.expr) || test.left.expr->width() < 3)
    return std::nullopt;
  auto [core, offset] = exit.algebra().split(test.left.expr);
  std::optional<Progression> progression = asProgression(exit, core);
  if (!progression)
    return countRoundingUp(exit, test);
  Test plain = test;
  if ((!dropSign(exit.algebra(), plain, *progression, offset) && !offset.isZero()) ||
      progression->operation == Kind::Mul)
    return std::nullopt;
  return Descent(exit, plain, *progression).count();
}

} // namespace scevtrack::scev
