// for (unsigned i = a; i < b; --i): a counter that moves away from its bound, and leaves by
// wrapping.
//
// It passes until the step that takes it over the end of its type. That step lands within a stride
// of the other end, where the test fires if the bound is far enough from there.
#include "worker/scev/counts/Order.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {

std::optional<ExitCount> countUntilWrap(Exit &exit, const Test &test) {
  Ref line = test.left.expr;
  Ref bound = test.right.expr;
  const APInt *step = exit.isLine(line) ? line->step()->constant() : nullptr;
  if (!step || !ICmpInst::isRelational(test.stay) || !exit.isInvariant(bound))
    return std::nullopt;
  Order order = Order::of(test.stay).reversed();
  if (step->isNegative() == order.rises)
    return std::nullopt;

  ConstantRange bounds = exit.scope.range(bound, order.sign);
  narrow(bounds, test.right.range, preferring(order.sign));
  APInt stride = step->abs();
  if (order.first(bounds).ult(stride - CmpInst::isStrictPredicate(test.stay)))
    return std::nullopt;
  Algebra &algebra = exit.algebra();
  Ref room = order.distance(algebra, line->start(), algebra.constant(order.end(line->width())));
  Ref count = algebra.add(algebra.divide(room, stride), 1);
  APInt most = (~order.first(bounds) - CmpInst::isStrictPredicate(test.stay)).udiv(stride) + 1;
  return exactly(
      exit, afterFirstPass(exit, Condition::comparison(test.stay, line->start(), bound), count),
      order.first(bounds).isAllOnes() ? std::nullopt : std::optional(most));
}

} // namespace scevtrack::scev
