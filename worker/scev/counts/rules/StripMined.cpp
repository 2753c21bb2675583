// for (n = a; n != 0; n -= min(n, k)), and for (i = a; i < b; i = i + k overflows ? b : i + k).
//
// The counter takes whole steps, except for one that would bring it to its bound or beyond. That
// one goes to a value at which the test fires. So nothing wraps, and the count is ceil(distance /
// k).
#include "worker/scev/counts/Order.h"
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The outermost choice, minimum or maximum in `a` that varies, or null.
Ref findChoice(const Exit &exit, Ref a) {
  if (exit.isInvariant(a))
    return nullptr;
  if (a->is(Kind::Select) || a->isExtreme())
    return a;
  for (Ref operand : a->operands())
    if (Ref choice = findChoice(exit, operand))
      return choice;
  return nullptr;
}

class Strips {
public:
  /// The counter takes its whole step if `whole.x whole.predicate whole.y`, and goes to `ifTrue`.
  Strips(Exit &exit, const Test &test, const Orbit &orbit, const Alternative &whole, Order order)
      : exit(exit), algebra(exit.algebra()), test(test), orbit(orbit), whole(whole), order(order),
        bound(test.right.expr), stride(order.distance(algebra, orbit.phi, whole.ifTrue)) {}

  std::optional<ExitCount> count() {
    if (!exit.isInvariant(stride) || stride->isZero() || !exit.isInvariant(whole.ifFalse) ||
        !exit.scope.isKnown(CmpInst::getInversePredicate(test.stay), whole.ifFalse, bound) ||
        !(fitsGap() || fitsConstants() || fitsType() || fitsBound()))
      return std::nullopt;
    Ref distance = order.distance(algebra, orbit.start, bound);
    Ref count = divideRoundingUp(algebra, distance, nonZero(exit, stride));
    Ref zero = algebra.constant(stride->width(), 0);
    if (test.stay == CmpInst::ICMP_NE && stride->constant() && orbit.origin != orbit.start &&
        stepsIf({Sign::Unsigned, true}, stride, order.distance(algebra, orbit.phi, bound))) {
      // The same number, but simpler, as one step less from where the phi starts.
      Ref all = order.distance(algebra, orbit.origin, bound);
      Ref some = exit.scope.decide(algebra.extreme(Kind::UMax, {all, algebra.add(zero, 1)}));
      count = some ? algebra.divide(algebra.add(some, -1), stride) : count;
    }
    if (test.stay != CmpInst::ICMP_NE || !stride->constant())
      count =
          afterFirstPass(exit, Condition::comparison(test.stay, orbit.start, bound), count, stride);
    if (!count)
      return ExitCount::unknown(Reason::MayBePoison);
    if (!exit.mustFire() && !exit.scope.isKnown(CmpInst::ICMP_NE, stride, zero))
      return ExitCount::unknown(Reason::MayBeEndless);

    ConstantRange distances = exit.scope.range(distance, Sign::Unsigned);
    APInt least = APIntOps::umax(exit.scope.range(stride, Sign::Unsigned).getUnsignedMin(),
                                 APInt(stride->width(), 1));
    APInt most = APIntOps::RoundingUDiv(distances.getUnsignedMax(), least, APInt::Rounding::UP);
    return exactly(exit, count, most);
  }

private:
  /// Whether the whole step is taken if `a` comes before `b`, and not if it comes after.
  bool stepsIf(Order in, Ref a, Ref b) const {
    if (!ICmpInst::isRelational(whole.predicate))
      return false;
    Predicate strict = CmpInst::getStrictPredicate(whole.predicate);
    if (strict == in.before() && whole.x == a && whole.y == b)
      return true;
    if (strict == in.reversed().before() && whole.x == b && whole.y == a)
      return true;
    // `a < 9` is `a <= 8`.
    auto [subject, limit] =
        whole.y->constant() ? std::pair(whole.x, whole.y) : std::pair(whole.y, whole.x);
    if (!limit->constant() || !(subject == a ? b : a)->constant() || (subject != a && subject != b))
      return false;
    ConstantRange taken = ConstantRange::makeExactICmpRegion(
        subject == whole.x ? whole.predicate : CmpInst::getSwappedPredicate(whole.predicate),
        *limit->constant());
    Order from = subject == a ? in : in.reversed();
    const APInt &other = *(subject == a ? b : a)->constant();
    return taken == ConstantRange::makeExactICmpRegion(from.before(), other) ||
           taken == ConstantRange::makeExactICmpRegion(from.notAfter(), other);
  }

  /// i += min(k, b - i)
  bool fitsGap() {
    Ref gap = order.distance(algebra, orbit.phi, bound);
    if (stepsIf({Sign::Unsigned, true}, stride, gap))
      return true;
    // A signed minimum is the same while the gap is positive, and too small to overflow.
    Ref zero = algebra.constant(gap->width(), 0);
    bool startsBefore = exit.scope.isKnown(order.notAfter(), orbit.origin, bound);
    return order.sign == Sign::Signed && stepsIf({Sign::Signed, true}, stride, gap) &&
           (test.stay != CmpInst::ICMP_NE || startsBefore) &&
           exit.scope.isKnown(CmpInst::ICMP_SGE, stride, zero) &&
           exit.scope.isKnown(CmpInst::ICMP_SGE, order.rises ? orbit.origin : bound, zero) &&
           (!order.rises || orbit.origin == orbit.start || orbit.origin->isZero() || startsBefore);
  }

  /// i -= max(i, -k), towards 0, and the like with any constants.
  bool fitsConstants() {
    if (!bound->constant() || !stride->constant() ||
        order.position(*bound->constant()).ult(*stride->constant()) ||
        (test.stay == CmpInst::ICMP_NE &&
         !exit.scope.isKnown(order.notAfter(), orbit.origin, bound)))
      return false;
    return stepsIf(order, orbit.phi,
                   order.rises ? algebra.subtract(bound, stride) : algebra.add(bound, stride));
  }

  /// i + k does not overflow.
  bool fitsType() {
    Ref end = algebra.constant(order.end(bound->width()));
    if (test.stay == CmpInst::ICMP_NE && bound != end)
      return false;
    // An unsigned sum that overflows is below what it started from.
    bool isCarry = order.sign == Sign::Unsigned && stride->constant() &&
                   stepsIf(order, orbit.phi, whole.ifTrue);
    Ref lastToFit = order.rises ? algebra.subtract(end, stride) : algebra.add(end, stride);
    return isCarry || stepsIf(order, orbit.phi, lastToFit);
  }

  /// i = min(i + k, b), where i + k cannot overflow.
  bool fitsBound() {
    if (!stride->constant() || stride->constant()->isNegative() ||
        !stepsIf(order, whole.ifTrue, bound) ||
        (test.stay == CmpInst::ICMP_NE &&
         !exit.scope.isKnown(order.notAfter(), orbit.start, bound)))
      return false;
    ConstantRange bounds = exit.scope.range(bound, order.sign);
    narrow(bounds, test.right.range, preferring(order.sign));
    return order.last(bounds).ule(-*stride->constant()) || isFlagged();
  }

  /// Whether the next value is a minimum or maximum of a whole step that is poison if it wraps.
  bool isFlagged() {
    Core &core = exit.core();
    const PHINode &phi = *asHeaderPhi(exit, orbit.phi);
    const auto *clamp =
        dyn_cast_or_null<MinMaxIntrinsic>(nextOf(core.inputs, phi, exit.counted.loop));
    return clamp && any_of(clamp->args(), [&](const Value *operand) {
             std::optional<Arithmetic> step = asArithmetic(*operand);
             if (!step || step->left != &phi || core.factsOf(*operand).expr != whole.ifTrue)
               return false;
             if (order.sign == Sign::Signed)
               return (step->flags & Nsw) != 0;
             return (step->flags & Nuw) && (step->opcode == Instruction::Add) == order.rises;
           });
  }

  Exit &exit;
  Algebra &algebra;
  const Test &test;
  const Orbit &orbit;
  const Alternative &whole;
  const Order order;
  Ref bound;
  Ref stride;
};

} // namespace

std::optional<ExitCount> countStripMined(Exit &exit, const Test &test) {
  Algebra &algebra = exit.algebra();
  bool isEquality = test.stay == CmpInst::ICMP_NE;
  if (!exit.isInvariant(test.right.expr) || (!isEquality && !CmpInst::isStrictPredicate(test.stay)))
    return std::nullopt;
  std::optional<Orbit> orbit = orbitOfTested(exit, test.left.expr);
  if (!orbit)
    return std::nullopt;
  Ref choice = findChoice(exit, orbit->next);
  std::optional<Alternative> one = choice ? algebra.asAlternative(choice) : std::nullopt;
  if (!one)
    return std::nullopt;
  one->ifTrue = algebra.substitute(orbit->next, choice, one->ifTrue);
  one->ifFalse = algebra.substitute(orbit->next, choice, one->ifFalse);
  if (!one->ifTrue || !one->ifFalse)
    return std::nullopt;
  if (exit.isInvariant(one->ifTrue))
    one = {CmpInst::getInversePredicate(one->predicate), one->x, one->y, one->ifFalse, one->ifTrue};

  for (Sign sign : {Sign::Unsigned, Sign::Signed})
    for (Order order : {Order{sign, true}, Order{sign, false}})
      if (isEquality || test.stay == order.before())
        if (std::optional<ExitCount> count = Strips(exit, test, *orbit, *one, order).count())
          return count;
  return std::nullopt;
}

} // namespace scevtrack::scev
