// for (i = a; i < b; i += s), and the same with <=, > or >=, signed or unsigned.
//
// If i does not wrap on the way, the test first fires after ceil((max(a, b) - a) / s) steps. It
// does not wrap if a flag says so, if b is at least a step from the end of the range, or if
// wrapping would make endless a loop that must end. If b varies, its largest value still gives a
// maximum.
//
// A bound that is itself a line which does not wrap stands still for an observer who moves with it.
#include "worker/scev/counts/Exit.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// One of the four orders: signed or unsigned, upwards or downwards.
struct Order {
  Sign sign;
  bool rises;

  /// Maps numbers so that this order becomes that of rising unsigned numbers, and back.
  APInt position(const APInt &value) const { return rankOf(rises ? value : ~value, sign); }
  APInt first(const ConstantRange &range) const {
    return position(rises ? lowest(range, sign) : highest(range, sign));
  }
  APInt last(const ConstantRange &range) const {
    return position(rises ? highest(range, sign) : lowest(range, sign));
  }
  /// The numbers at these positions and between them.
  ConstantRange between(const APInt &from, const APInt &to) const {
    return ConstantRange::getNonEmpty(position(rises ? from : to), position(rises ? to : from) + 1);
  }

  Predicate before() const {
    Predicate below = sign == Sign::Signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    return rises ? below : CmpInst::getSwappedPredicate(below);
  }
  Predicate notAfter() const { return CmpInst::getNonStrictPredicate(before()); }
  Kind furthest() const { return rises ? maximumKind(sign) : minimumKind(sign); }
  Wraps wrap() const { return wrapFor(sign); }
};

/// Where either sign will do, the one in which the counter does not wrap.
Order orderOf(const Test &test) {
  Order order{signOf(test.stay), ICmpInst::isLT(test.stay) || ICmpInst::isLE(test.stay)};
  Order other{order.sign == Sign::Signed ? Sign::Unsigned : Sign::Signed, order.rises};
  bool prefersOther =
      test.sameSign && !(test.left.linear & order.wrap()) && (test.left.linear & other.wrap());
  return prefersOther ? other : order;
}

class Race {
public:
  Race(Exit &exit, const Test &test)
      : exit(exit), scope(exit.scope), algebra(exit.algebra()), test(test),
        width(test.left.expr->width()), order(orderOf(test)),
        inclusive(CmpInst::isNonStrictPredicate(test.stay)), start(test.left.expr->start()),
        step(test.left.expr->step()), bound(test.right.expr),
        strides(ConstantRange::getFull(width)) {
    linear = test.left.linear & order.wrap();
    followMovingBound();
    starts = known(start, test.left);
    bounds = known(bound, test.right);
  }

  ExitCount count(bool wantExact) {
    if (!inclusive && order.last(bounds).isZero())
      return exactly(algebra.constant(width, 0));
    lastPassing = order.last(bounds) - (inclusive ? 0 : 1);
    if (!boundMoves)
      lastPassing = APIntOps::umin(lastPassing, order.last(test.left.range));
    if (order.first(starts).ugt(lastPassing))
      return exactly(algebra.constant(width, 0));
    if (!findStrides())
      return ExitCount::unknown(step->constant() || !linear ? Reason::MayWrap
                                                            : Reason::MayBeEndless);
    if (!linear && !stopsBeforeWrapping())
      return ExitCount::unknown(Reason::MayWrap);

    // The value that makes the test fire must fit as well, if the test is sure to see it.
    APInt room = ~strides.getUnsignedMin();
    if (!boundMoves && lastPassing.ugt(room) && exit.alwaysRunsAgain() &&
        (linear || exit.mustFire())) {
      if (order.first(starts).ugt(room))
        return exactly(algebra.constant(width, 0));
      lastPassing = room;
      stopsShortOfEnd = true;
    }
    APInt passes = (lastPassing - order.first(starts)).udiv(strides.getUnsignedMin());
    // Whatever their own ranges, the bound is no further ahead of the start than their difference.
    if (exit.isInvariant(bound) && !start->constant() && !bound->constant()) {
      APInt gap = scope.range(distance(start, bound), Sign::Unsigned).getUnsignedMax();
      passes = APIntOps::umin(
          passes, gap.usub_sat(APInt(width, !inclusive)).udiv(strides.getUnsignedMin()));
    }
    if (linear && !boundMoves && (test.left.linear & InObject))
      passes =
          APIntOps::umin(passes, APInt::getSignedMaxValue(width).udiv(strides.getUnsignedMin()));
    APInt most = (passes.isAllOnes() ? passes.zext(2 * width) : passes) + 1;

    Ref exact = wantExact && exit.isInvariant(bound) ? exactCount() : nullptr;
    ExitCount result =
        exact ? exactly(exit, exact, most)
              : atMost(algebra.constant(most),
                       exit.isInvariant(bound) ? Reason::MayBePoison : Reason::VaryingBound);
    if (!boundMoves && step->constant())
      result.sweeps.push_back({test.left.expr, order.between(order.first(starts), lastPassing)});
    return result;
  }

private:
  /// The range of `a`, which is the value of `side` in some iteration.
  ConstantRange known(Ref a, const Test::Side &side) {
    ConstantRange range = scope.range(a, order.sign);
    narrow(range, side.range, preferring(order.sign));
    return Bounds{range, side.zeros}.aligned(order.sign);
  }

  void followMovingBound() {
    if (!linear || !exit.isLine(bound) || !(test.right.linear & order.wrap()) ||
        !step->constant() || !bound->step()->constant())
      return;
    bool overflows = false;
    APInt closing = step->constant()->ssub_ov(*bound->step()->constant(), overflows);
    if (overflows || closing.isZero() || closing.isNegative() == order.rises)
      return;
    step = algebra.constant(closing);
    bound = bound->start();
    boundMoves = true;
  }

  /// Sets `stride` to the unsigned size of a step towards the bound. False if it may not be one.
  bool findStrides() {
    stride = order.rises ? step : algebra.negate(step);
    ConstantRange steps = scope.range(step, Sign::Signed);
    if (order.rises ? steps.isAllPositive() : steps.isAllNegative()) {
      strides = order.rises ? steps : ConstantRange(APInt::getZero(width)).sub(steps);
      return true;
    }
    if (order.rises && order.sign == Sign::Unsigned && (test.left.linear & Nuw)) {
      linear = true;
      strides = scope.range(step, Sign::Unsigned);
      if (!strides.getUnsignedMin().isZero())
        return true;
    }
    // Unless the first test fires, a step of 0 never ends, and one the wrong way ends in poison.
    bool mayStand = steps.contains(APInt::getZero(width));
    if (!linear || step->constant() || !exit.isInvariant(bound) ||
        !(mayStand ? exit.mustFire() : exit.alwaysRunsAgain()))
      return false;
    strides = ConstantRange(APInt::getZero(width)).inverse();
    return true;
  }

  bool stopsBeforeWrapping() {
    if (lastPassing.ule(~strides.getUnsignedMax()))
      return true;
    // A power of two comes round to the same values, so it would jump the bound every time.
    return stride->constant() && stride->constant()->isPowerOf2() && exit.isInvariant(bound) &&
           exit.mustFire();
  }

  Ref exactCount() {
    Ref count = stepsToBound();
    if (stride->constant() || scope.isDefined(stride, {start, bound}))
      return count;
    // The step is not used, and may be poison, unless the test runs a second time.
    if (!exit.isOnlyWayOut())
      return nullptr;
    return algebra.select(inclusive ? order.notAfter() : order.before(), start, bound, count,
                          algebra.constant(count->width(), 0));
  }

  Ref stepsToBound() {
    Predicate stay = inclusive ? order.notAfter() : order.before();
    Ref divisor = nonZero(exit, stride);
    // In a rotated loop, the guard tests the value one step before the start.
    Ref earlier = algebra.subtract(start, step);
    bool isGuarded = !start->constant() || !bound->constant();
    isGuarded = isGuarded && scope.isKnown(stay, earlier, bound) &&
                ((stride->isOne() && !inclusive) || scope.isKnown(order.before(), earlier, start));
    if (isGuarded)
      return divide(algebra.add(distance(earlier, bound), inclusive ? 0 : -1), divisor);

    Ref from = start;
    Ref to = bound;
    Order ends = order;
    if (inclusive) {
      // If the bound may be the last number, the first beyond it needs a wider type.
      if (stopsShortOfEnd)
        scope.assume(bound, order.between(APInt::getZero(width), APInt::getMaxValue(width) - 1));
      bool endless = order.last(bounds).isAllOnes() && !stopsShortOfEnd;
      unsigned wide = endless ? 2 * width : width;
      from = algebra.extend(start, order.sign, wide);
      to = algebra.add(algebra.extend(bound, order.sign, wide), order.rises ? 1 : -1);
      divisor = algebra.extend(divisor, Sign::Unsigned, wide);
      // One below an unsigned 0 is negative.
      if (endless && !order.rises)
        ends.sign = Sign::Signed;
    }
    if (!scope.isKnown(ends.notAfter(), from, to))
      to = algebra.extreme(ends.furthest(), {from, to});
    return divideRoundingUp(distance(from, to), divisor);
  }

  Ref distance(Ref from, Ref to) {
    return order.rises ? algebra.subtract(to, from) : algebra.subtract(from, to);
  }

  Ref divide(Ref a, Ref divisor) {
    return divisor->constant() ? quotient(exit, a, *divisor->constant())
                               : algebra.divide(a, divisor);
  }

  Ref divideRoundingUp(Ref a, Ref divisor) {
    if (divisor->isOne() ||
        (divisor->constant() && scope.multiple(a).urem(*divisor->constant()).isZero()))
      return divide(a, divisor);
    // Adding divisor - 1 is the short way, if the sum fits.
    APInt farthest = (order.last(bounds) - order.first(starts)).zext(a->width());
    if (divisor->constant() && a->width() == width &&
        farthest.ule(~*divisor->constant() + (inclusive ? 0 : 1)))
      return algebra.divide(algebra.add(a, *divisor->constant() - 1), divisor);
    Ref any = algebra.extreme(Kind::UMin, {algebra.constant(a->width(), 1), a});
    return algebra.add(any, algebra.divide(algebra.subtract(a, any), divisor));
  }

  Exit &exit;
  Scope &scope;
  Algebra &algebra;
  const Test &test;
  unsigned width;
  const Order order;
  const bool inclusive;
  bool linear = false;
  bool boundMoves = false;
  /// The test must fire before the counter wraps, so an inclusive bound is not the last number.
  bool stopsShortOfEnd = false;

  Ref start;
  Ref step;
  Ref bound;
  Ref stride = nullptr;
  ConstantRange strides;
  ConstantRange starts = strides;
  ConstantRange bounds = strides;
  /// The position of the furthest value with which the test can pass.
  APInt lastPassing;
};

bool isOrderedLine(const Exit &exit, const Test &test) {
  return ICmpInst::isRelational(test.stay) && exit.isLine(test.left.expr);
}

} // namespace

std::optional<ExitCount> countOrdered(Exit &exit, const Test &test) {
  return isOrderedLine(exit, test) ? std::optional(Race(exit, test).count(true)) : std::nullopt;
}

std::optional<ExitCount> boundOrdered(Exit &exit, const Test &test) {
  return isOrderedLine(exit, test) ? std::optional(Race(exit, test).count(false)) : std::nullopt;
}

} // namespace scevtrack::scev
