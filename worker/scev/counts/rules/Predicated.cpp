// for (uint32_t i = 0; (uint64_t)i < n; ++i), which ends just if n fits 32 bits.
//
// Suppose that the counters never wrap, and count the test under that hypothesis, which gives C.
// "Never" cannot be tested, but two things can, before the loop: that no counter wraps in C steps,
// and that the test fires in iteration C. If both hold, the loop ends by then, so the hypothesis
// was true of it, and C is its count.
#include "worker/scev/counts/Order.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/facts/Refinement.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

class Trial {
public:
  Trial(Exit &exit, const Test &test)
      : plain(exit), supposing(exit), required(exit.scope), algebra(exit.algebra()), test(test) {
    supposing.conditions = nullptr;
    orient(exit, this->test);
  }

  Ref count() {
    for (Test::Side *side : {&test.left, &test.right})
      widen(*side);
    orient(plain, test);
    Ref count = countTest(supposing, test).exact;
    if (!count && plain.isLine(test.left.expr)) {
      suppose(test.left.expr, signOf(test.stay));
      count = countTest(supposing, test).exact;
    }
    Ref left = count ? inIteration(test.left.expr, count) : nullptr;
    Ref right = left ? inIteration(test.right.expr, count) : nullptr;
    if (!right)
      return nullptr;

    for (const Counter &counter : counters)
      requireRoom(counter, count);
    require(CmpInst::getInversePredicate(test.stay), left, right);
    if (isHopeless)
      return nullptr;
    append_range(*plain.conditions, conditions);
    return count;
  }

private:
  struct Counter {
    Ref recurrence;
    Order order;
  };

  void widen(Test::Side &side) {
    Ref expr = plain.scope.afterLoops(side.expr, plain.block);
    expr = unblockRecurrences(algebra, expr, [&](Ref recurrence, Wraps wanted) {
      if (plain.isLine(recurrence) && !(supposing.scope.travel(recurrence).noWrap & wanted))
        suppose(recurrence, wanted & Nsw ? Sign::Signed : Sign::Unsigned);
      return supposing.scope.travel(recurrence).noWrap;
    });
    if (expr == side.expr)
      return;
    // The extension of a recurrence that does not wrap does not either.
    bool isWidened = side.expr->isExtension() && plain.isLine(side.expr->operand(0));
    side.linear = !isWidened ? 0 : side.expr->is(Kind::ZExt) ? Nsw | Nusw : Wraps{Nsw};
    side.expr = expr;
  }

  /// That it does not wrap, and moves one way: towards its bound, if either is possible.
  void suppose(Ref recurrence, Sign sign) {
    Ref step = recurrence->step();
    ConstantRange steps = plain.scope.range(step, Sign::Signed);
    bool rises =
        steps.isAllNonNegative() || (steps.getSignedMax().isStrictlyPositive() &&
                                     !ICmpInst::isGT(test.stay) && !ICmpInst::isGE(test.stay));
    Condition moves = Condition::comparison(rises ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT, step,
                                            algebra.constant(step->width(), 0));
    // A test that fires at once does not mind a step that is poison, but the conditions would.
    isHopeless |= !plain.scope.isDefined(step, {test.left.expr, test.right.expr});
    require(moves.predicate, moves.left, moves.right);
    supposing.scope.assume(moves);
    supposing.scope.assume(Condition::neverWraps(recurrence, wrapFor(sign)));
    counters.push_back({recurrence, {sign, rises}});
  }

  /// Null if it depends on more than the iteration.
  Ref inIteration(Ref a, Ref iteration) {
    Ref value = algebra.replaceRecurrences(a, [&](Ref recurrence) {
      return recurrence->loop() == &plain.counted.loop ? algebra.valueAt(recurrence, iteration)
                                                       : recurrence;
    });
    return value && plain.isInvariant(value) ? value : nullptr;
  }

  void requireRoom(const Counter &counter, Ref count) {
    Ref start = counter.recurrence->start();
    Ref step = counter.recurrence->step();
    unsigned width = start->width();
    Ref room = counter.order.distance(algebra, start, algebra.constant(counter.order.end(width)));
    Ref steps =
        algebra.divide(room, nonZero(plain, counter.order.rises ? step : algebra.negate(step)));
    unsigned wider = std::max(width, count->width());
    require(CmpInst::ICMP_ULE, algebra.extend(count, Sign::Unsigned, wider),
            algebra.extend(steps, Sign::Unsigned, wider));
  }

  void require(Predicate predicate, Ref a, Ref b) {
    if (required.isKnown(predicate, a, b))
      return;
    isHopeless |= required.isKnown(CmpInst::getInversePredicate(predicate), a, b);
    required.assume(conditions.emplace_back(Condition::comparison(predicate, a, b)));
  }

  Exit &plain;
  Exit supposing;
  /// Knows the conditions so far, and not the hypothesis.
  Scope required;
  Algebra &algebra;
  Test test;
  SmallVector<Counter, 2> counters;
  SmallVector<Condition, 4> conditions;
  bool isHopeless = false;
};

} // namespace

Ref countUnderConditions(Exit &exit, const Test &test) { return Trial(exit, test).count(); }

} // namespace scevtrack::scev
