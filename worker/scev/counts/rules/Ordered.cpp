// for (i = a; i < b; i += s), and the same with <=, > or >=, signed or unsigned.
//
// If i does not wrap on the way, the test first fires after ceil((max(a, b) - a) / s) steps. It
// does not wrap if a flag says so, if b is at least a step from the end of the range, if i lands on
// b, or if wrapping would make endless a loop that must end. If b varies, its largest value still
// gives a maximum.
//
// A bound that is itself a line which does not wrap stands still for an observer who moves with it.
// Two that move towards each other keep each other from wrapping, if their steps are small.
#include "worker/scev/counts/Order.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Where either sign will do, the one in which the counter does not wrap.
Order orderOf(const Test &test) {
  Order order = Order::of(test.stay);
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
    if (!exit.isLine(bound) || !step->constant() || !bound->step()->constant())
      return;
    const APInt &own = *step->constant();
    const APInt &other = *bound->step()->constant();
    bool overflows = false;
    APInt closing = own.ssub_ov(other, overflows);
    // While the test passes, each has as much room as lies behind the other.
    auto hasRoom = [&](const APInt &move, Order way, const Test::Side &limit) {
      return move.isNegative() != way.rises &&
             (move.abs() - !inclusive).ule(~way.last(limit.range));
    };
    if (overflows || closing.isZero() || closing.isNegative() == order.rises ||
        !(linear || hasRoom(own, order, test.right)) ||
        !((test.right.linear & order.wrap()) || hasRoom(other, order.reversed(), test.left)))
      return;
    linear = true;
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
    const APInt *size = stride->constant();
    if (!size)
      return false;
    if (const APInt *first = start->constant();
        first && lastPassing.ult(~(~order.position(*first)).urem(*size)))
      return true;
    if (!exit.isInvariant(bound))
      return false;
    // A power of two comes round to the same values, so it would jump the bound every time.
    return (size->isPowerOf2() && exit.mustFire()) ||
           (!inclusive && (scope.multiple(distance(start, bound)).urem(*size).isZero() ||
                           (scope.isMultiple(start, order.sign, *size) &&
                            scope.isMultiple(bound, order.sign, *size))));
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

  Ref distance(Ref from, Ref to) { return order.distance(algebra, from, to); }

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
    return scev::divideRoundingUp(algebra, a, divisor);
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
