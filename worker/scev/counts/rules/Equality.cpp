// for (i = a; i != b; i += s)
//
// The test fires in the first iteration k with s*k = b - a (mod 2^w). Write s = 2^t * odd. There is
// such a k just if 2^t divides b - a, and then it is ((b - a) / odd mod 2^w) / 2^t. If i cannot
// wrap, the equation holds in the integers too, and k is the plain quotient.
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

class Chase {
public:
  Chase(Exit &exit, const Test &test, Ref gap)
      : exit(exit), scope(exit.scope), algebra(exit.algebra()), test(test), gap(gap),
        linear(exit.isInvariant(test.right.expr) ? test.left.linear : 0) {}

  ExitCount withConstantStep(const APInt &step) {
    bool descends = step.isNegative();
    APInt stride = descends ? -step : step;
    Ref distance = descends ? gap->start() : algebra.negate(gap->start());
    if (stride.isOne())
      return finish(distance, descends, stride);

    // Under Nuw, a negative step is a huge stride upwards.
    bool staysInRange = linear & (descends ? Nsw | Nusw : AllWraps);
    if (scope.multiple(distance).urem(stride).isZero() ||
        (staysInRange && !distance->constant() && exit.alwaysRunsAgain()))
      return finish(distance, descends, stride);

    unsigned twos = stride.countr_zero();
    if (scope.zeros(distance) >= twos || (!distance->constant() && exit.mustFire()))
      return exactly(
          exit, algebra.divide(algebra.scale(distance, stride.lshr(twos).multiplicativeInverse()),
                               APInt::getOneBitSet(stride.getBitWidth(), twos)));
    if (distance->constant())
      return neverFires();
    return staysInRange ? hitOrMiss(distance, stride) : ExitCount::unknown(Reason::MayWrap);
  }

  ExitCount withSymbolicStep() {
    ConstantRange steps = scope.range(gap->step(), Sign::Signed);
    bool descends = !steps.getSignedMax().isStrictlyPositive();
    bool hasDirection = descends || steps.isAllNonNegative();
    if (!(linear & (hasDirection && (descends || !(linear & Nuw)) ? Nsw | Nusw : Nuw)))
      return ExitCount::unknown(Reason::MayWrap);
    bool mayStand = steps.contains(APInt::getZero(gap->width()));
    if (mayStand ? !exit.mustFire() : !exit.alwaysRunsAgain())
      return ExitCount::unknown(Reason::MayBeEndless);
    Ref distance = descends ? gap->start() : algebra.negate(gap->start());
    Ref stride = descends ? algebra.negate(gap->step()) : gap->step();
    Ref count = algebra.divide(distance, nonZero(exit, stride));
    if (!scope.isDefined(stride, distance)) {
      Ref zero = algebra.constant(gap->width(), 0);
      count = algebra.select(CmpInst::ICMP_EQ, distance, zero, zero, count);
    }
    return exactly(exit, count);
  }

private:
  /// The counter lands on the bound after distance / stride steps.
  ExitCount finish(Ref distance, bool descends, const APInt &stride) {
    if (distance->constant())
      return exactly(algebra.divide(distance, stride));
    ConstantRange distances = scope.range(distance, Sign::Unsigned);
    // A rotated loop is entered only if one step back is not the bound already.
    if (distances.getUnsignedMax().uge(-stride) &&
        scope.isKnown(CmpInst::ICMP_NE, distance, algebra.constant(-stride)))
      narrow(distances, ConstantRange(-stride).inverse(), ConstantRange::Unsigned);
    APInt most = distances.getUnsignedMax().udiv(stride);
    if (!distances.contains(most * stride) && !most.isZero())
      --most;
    ExitCount count =
        exactly(exit, quotient(exit, distance, stride), APIntOps::umin(most, mostPasses(stride)));
    if (std::optional<ExitCount> ordered = asOrdered(descends)) {
      ordered->exact = nullptr;
      merge(count, *ordered);
    }
    return count;
  }

  /// A counter that starts on the near side of its bound and lands on it is also below it until
  /// then.
  std::optional<ExitCount> asOrdered(bool descends) {
    if (!exit.isLine(test.left.expr) || !exit.isInvariant(test.right.expr))
      return std::nullopt;
    for (Predicate below : {CmpInst::ICMP_ULT, CmpInst::ICMP_SLT}) {
      Predicate stay = descends ? CmpInst::getSwappedPredicate(below) : below;
      Wraps wrap = wrapFor(signOf(below));
      Ref start = test.left.expr->start();
      Ref before = algebra.subtract(start, gap->step());
      bool isUnit = gap->step()->constant()->abs().isOne();
      if (scope.isKnown(CmpInst::getNonStrictPredicate(stay), start, test.right.expr) ||
          (isUnit && scope.isKnown(stay, before, test.right.expr)) ||
          ((linear & wrap) && exit.alwaysRunsAgain())) {
        Test ordered{stay, test.left, test.right};
        ordered.left.linear = wrap | (linear & InObject);
        return boundOrdered(exit, ordered);
      }
    }
    return std::nullopt;
  }

  /// A counter that misses its bound is stopped by something else before it would wrap, so all ones
  /// is as good as infinity.
  ExitCount hitOrMiss(Ref distance, const APInt &stride) {
    unsigned width = gap->width();
    Ref miss = stride.isPowerOf2() ? algebra.truncate(distance, stride.logBase2())
                                   : algebra.remainder(distance, algebra.constant(stride));
    Ref count = algebra.select(CmpInst::ICMP_EQ, miss, algebra.constant(miss->width(), 0),
                               algebra.divide(distance, stride), algebra.constant(width, -1));
    return exactly(exit, count, mostPasses(stride));
  }

  /// How many strides the type, or one object, has room for, and the pass before the first.
  APInt mostPasses(const APInt &stride) const {
    unsigned width = gap->width();
    APInt room = linear & InObject ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
    return room.udiv(stride).uadd_sat(APInt(width, 1));
  }

  Exit &exit;
  Scope &scope;
  Algebra &algebra;
  const Test &test;
  /// left - right.
  Ref gap;
  Wraps linear;
};

} // namespace

std::optional<ExitCount> countEquality(Exit &exit, const Test &test) {
  if (!ICmpInst::isEquality(test.stay) || !test.left.expr->hasRecurrence())
    return std::nullopt;
  Algebra &algebra = exit.algebra();
  Ref gap = algebra.subtract(test.left.expr, test.right.expr);
  Ref zero = algebra.constant(gap->width(), 0);
  if (exit.isInvariant(gap))
    return countInvariant(
        exit, {test.stay, {gap, ConstantRange::getFull(gap->width())}, {zero, *zero->constant()}});
  if (!exit.isLine(gap))
    return exit.isLine(test.left.expr) ? std::optional(ExitCount::unknown(Reason::VaryingBound))
                                       : std::nullopt;

  // A counter that moves is equal to its bound once at most.
  if (test.stay == CmpInst::ICMP_EQ) {
    if (!exit.scope.isKnown(CmpInst::ICMP_NE, gap->step(), zero))
      return ExitCount::unknown(Reason::MayBeEndless);
    return exactly(exit, algebra.select(CmpInst::ICMP_EQ, gap->start(), zero,
                                        algebra.constant(gap->width(), 1), zero));
  }
  if (gap->start()->isZero())
    return exactly(zero);
  Chase chase(exit, test, gap);
  const APInt *step = gap->step()->constant();
  return step ? chase.withConstantStep(*step) : chase.withSymbolicStep();
}

} // namespace scevtrack::scev
