// Puts a test in normal form and offers it to each rule.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/facts/Refinement.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

struct NamedRule {
  StringLiteral name;
  Rule *apply;
};

// In each list the first exact count wins, and the maxima of those before it are kept.
constexpr auto forRecurrences = std::to_array<NamedRule>({
    {"invariant", countInvariant},
    {"equality", countEquality},
    {"ordered", countOrdered},
    {"narrowed", countNarrowed},
    {"polynomial", countPolynomial},
    {"until_wrap", countUntilWrap},
    {"subtracted", countSubtracted},
});
constexpr auto forUnfolded = std::to_array<NamedRule>({
    {"shrinking", countShrinking},
    {"growing", countGrowing},
    {"bit_scan", countBitScan},
    {"cleared_bits", countClearedBits},
    {"disguised_line", countDisguised},
    {"strip_mined", countStripMined},
    {"narrowed", countNarrowed},
    {"implied", countImplied},
    {"cases", countByCases},
});
constexpr auto forMaxima = std::to_array<NamedRule>({
    {"shift", boundShift},
    {"bisection", boundBisection},
    {"monotonic", boundMonotonic},
});

/// Returns whether nothing is left to find.
bool tryRules(ArrayRef<NamedRule> rules, Exit &exit, const Test &test, ExitCount &count) {
  for (const NamedRule &rule : rules) {
    size_t conditions = exit.conditions ? exit.conditions->size() : 0;
    if (std::optional<ExitCount> found = rule.apply(exit, test)) {
      found->rule = moreTelling(found->rule, rule.name);
      merge(count, *found);
      if (count.exact || count.never)
        return true;
    }
    if (exit.conditions)
      exit.conditions->truncate(conditions);
  }
  return false;
}

/// None if the test depends on more than the loop's phis.
std::optional<Test> unfolded(Exit &exit, Test test) {
  Unfolder unfolder(exit);
  for (Test::Side *side : {&test.left, &test.right}) {
    side->expr = unfolder.unfold(side->expr);
    if (!side->expr)
      return std::nullopt;
  }
  orient(exit, test);
  return test;
}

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

/// Flags and ranges speak only of the iterations that run the test, so this does without them.
ExitCount countSkippable(Exit &exit, const Test &test) {
  std::optional<Test> open = unfolded(exit, test);
  if (std::optional<ExitCount> never = countImplied(exit, open ? *open : test))
    return *never;
  ConstantRange any = ConstantRange::getFull(test.left.expr->width());
  return applyRules(exit, {test.stay, {test.left.expr, any}, {test.right.expr, any}});
}

ExitCount countRecurrences(Exit &exit, Test &test) {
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
    merge(count, applyRules(exit, test));
  return count;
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
  tryRules(forRecurrences, exit, test, count);
  if (!count.exact && test.left.range.icmp(test.stay, test.right.range))
    return neverFires();
  if (count.reason == Reason::Unsolved && test.left.expr->hasBlockedRecurrence())
    count.reason = Reason::MayWrap;
  return count;
}

ExitCount countTest(Exit &exit, Test test) {
  if (exit.copies == 0)
    return countSkippable(exit, test);
  ExitCount count = countRecurrences(exit, test);
  if (count.exact || count.never)
    return count;
  orient(exit, test);
  std::optional<Test> open = unfolded(exit, test);
  if (open && tryRules(forUnfolded, exit, *open, count))
    return count;
  if (Ref exact = exit.conditions ? countUnderConditions(exit, test) : nullptr)
    merge(count, exactly(exit, exact));
  else if (!test.left.expr->loop())
    tryRules(forMaxima, exit, test, count);
  return count;
}

} // namespace scevtrack::scev
