// for (i = a; i < b; i += s), where s varies from one iteration to the next but is at least k.
//
// A counter that never wraps is never behind the line {a,+,k}, so that line's count is a maximum.
// It does not wrap if flags say so, or if its largest step fits after its bound. With flags, the
// end of its type is a bound whatever the test is.
#include "worker/scev/counts/Drift.h"
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

std::optional<ExitCount> boundInOrder(Exit &exit, const Test &test, const PHINode &phi,
                                      Order order) {
  std::optional<Drift> drift = driftOf(exit, phi, order);
  const Value *start = startOf(phi, exit.counted.loop);
  if (!drift || drift->least.isZero() || !start || !isAnalysable(*start))
    return std::nullopt;
  Algebra &algebra = exit.algebra();
  unsigned width = test.left.expr->width();
  bool isBounded = ICmpInst::isRelational(test.stay) && Order::of(test.stay).sign == order.sign &&
                   Order::of(test.stay).rises == order.rises;
  bool isStrict = isBounded && CmpInst::isStrictPredicate(test.stay);
  APInt lastPassing = order.last(test.left.range);
  if (isBounded)
    lastPassing =
        APIntOps::umin(lastPassing, order.last(test.right.range).usub_sat(APInt(width, isStrict)));
  if (!drift->neverWraps && (drift->most.isAllOnes() || lastPassing.ugt(~drift->most)))
    return std::nullopt;

  // Without flags, the step to a first value that is not the start itself may have wrapped.
  Ref first = algebra.address(exit.core().factsOf(*start).expr);
  ConstantRange starts = exit.scope.range(first, order.sign);
  bool isAfterStart =
      test.left.value == &phi || drift->neverWraps || order.last(starts).ule(~drift->most);
  APInt earliest = order.first(test.left.range);
  if (isAfterStart)
    earliest = APIntOps::umax(earliest, order.first(starts).uadd_sat(test.left.value == &phi
                                                                         ? APInt::getZero(width)
                                                                         : drift->least));
  APInt most = lastPassing.usub_sat(earliest).udiv(drift->least);
  ExitCount count = atMost(algebra.constant(most.zext(most.isAllOnes() ? 2 * width : width) + 1),
                           Reason::Unsolved);
  if (isStrict && isAfterStart && exit.isInvariant(test.right.expr)) {
    Ref end = algebra.extreme(order.furthest(), {first, test.right.expr});
    count.symbolicMax = divideRoundingUp(algebra, order.distance(algebra, first, end),
                                         algebra.constant(drift->least));
  }
  return count;
}

} // namespace

std::optional<ExitCount> boundMonotonic(Exit &exit, const Test &test) {
  const PHINode *phi =
      test.left.value && !exit.isLine(test.left.expr) && test.left.expr->width() > 1
          ? counterOf(exit, *test.left.value)
          : nullptr;
  if (!phi)
    return std::nullopt;
  if (ICmpInst::isRelational(test.stay))
    return boundInOrder(exit, test, *phi, Order::of(test.stay));
  for (bool rises : {false, true})
    if (std::optional<ExitCount> count = boundInOrder(exit, test, *phi, {Sign::Unsigned, rises}))
      return count;
  return std::nullopt;
}

} // namespace scevtrack::scev
