// Puts a test in normal form and offers it to each rule.
#include "worker/scev/counts/Exit.h"
#include "worker/scev/facts/Refinement.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The first exact count wins; the maxima of those before it are kept.
constexpr std::array<Rule *, 6> rules{
    countInvariant, countEquality, countOrdered, countNarrowed, countPolynomial, countShift,
};

/// Uses what is known of other loops, and in a second round of this one. False if nothing changes.
bool sharpen(Exit &exit, Test::Side &side, bool unblock) {
  Scope &scope = exit.scope;
  Ref expr = scope.afterLoops(side.expr, exit.block);
  if (unblock)
    expr = unblockRecurrences(exit.algebra(), expr, [&](Ref recurrence, Wraps) {
      return static_cast<Wraps>(scope.travel(recurrence).noWrap | scope.proveNoWrap(recurrence));
    });
  // `linear` is about a recurrence's own loop and its step, which are kept unless it is replaced.
  Wraps linear = exit.isLine(side.expr) && exit.isLine(expr) ? side.linear : 0;
  if (unblock && exit.isLine(expr))
    linear |= scope.travel(expr).noWrap;
  bool changed = expr != side.expr || (linear & ~side.linear) != 0;
  side.expr = expr;
  side.linear = linear;
  return changed;
}

} // namespace

void orient(const Exit &exit, Test &test) {
  auto rank = [&](Ref a) {
    if (exit.isInvariant(a))
      return a->constant() ? 0 : 1;
    return a->loop() == &exit.counted.loop ? 4 : a->hasRecurrence() ? 3 : 2;
  };
  if (rank(test.left.expr) < rank(test.right.expr)) {
    std::swap(test.left, test.right);
    test.stay = CmpInst::getSwappedPredicate(test.stay);
  }
}

ExitCount applyRules(Exit &exit, Test test) {
  orient(exit, test);
  ExitCount count = ExitCount::unknown(Reason::Unsolved);
  for (Rule *rule : rules)
    if (std::optional<ExitCount> found = rule(exit, test)) {
      merge(count, *found);
      if (count.exact || count.never)
        break;
    }
  if (!count.exact && test.left.range.icmp(test.stay, test.right.range))
    return neverFires();
  if (count.reason == Reason::Unsolved && test.left.expr->hasBlockedRecurrence())
    count.reason = Reason::MayWrap;
  return count;
}

ExitCount countTest(Exit &exit, Test test) {
  bool hasRecurrence = test.left.expr->hasRecurrence() || test.right.expr->hasRecurrence();
  if (hasRecurrence && !(test.right.expr->constant() && test.left.expr->isAffine() &&
                         test.left.expr->start()->constant() && test.left.expr->step()->constant()))
    for (const Test::Side *side : {&test.left, &test.right})
      if (side->value)
        exit.scope.assumeDefined(*side->value);
  ExitCount count = applyRules(exit, test);
  if (!hasRecurrence || count.never || (count.exact && !count.exact->hasRecurrence()))
    return count;

  // Guards speak of the expressions as they were, so the first attempt may have the better maximum.
  bool leftChanged = sharpen(exit, test.left, !count.exact);
  bool rightChanged = sharpen(exit, test.right, !count.exact);
  if (leftChanged || rightChanged)
    merge(count, applyRules(exit, std::move(test)));
  return count;
}

} // namespace scevtrack::scev
