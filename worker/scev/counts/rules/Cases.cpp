// A loop that is short, or whose phis come back to earlier values: for (x = a; x != b; x ^= m).
//
// The first iterations are run on expressions. Each comparison whose outcome is not known splits
// the run in two, and becomes a `select` in the count. A case ends when the test fires, or when the
// phis repeat, after which it never will.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr size_t mostPhis = 4;
constexpr unsigned mostIterationsInCase = 5;
constexpr unsigned mostSplits = 12;
constexpr unsigned largestStart = 4;
constexpr unsigned countWidth = 8;

class Explorer {
public:
  Explorer(Exit &exit, const Test &test) : exit(exit), algebra(exit.algebra()), test(test) {}

  std::optional<ExitCount> count() {
    SmallVector<Ref, 4> phis;
    collectHeaderPhis(exit, test.left.expr, phis);
    collectHeaderPhis(exit, test.right.expr, phis);
    State start;
    for (size_t i = 0; i < phis.size(); ++i) {
      std::optional<Orbit> orbit = i < mostPhis ? orbitOf(exit, phis[i]) : std::nullopt;
      if (!orbit)
        return std::nullopt;
      collectHeaderPhis(exit, orbit->next, phis);
      orbits.push_back(*orbit);
      // The choices inside a large start are of no interest here.
      const Value &first = *startOf(*asHeaderPhi(exit, phis[i]), exit.counted.loop);
      start.push_back(orbit->start->size() > largestStart
                          ? algebra.address(exit.core().leafOf(first))
                          : orbit->start);
      usesCounter |= orbit->next->hasRecurrence();
    }
    usesCounter |= test.left.expr->hasRecurrence() || test.right.expr->hasRecurrence();
    Case first{exit.scope, {}, {start}};
    firstSides = {evaluate(test.left.expr, first), evaluate(test.right.expr, first)};
    Ref count = phis.empty() || is_contained(firstSides, nullptr) ? nullptr : explore(first);
    if (count == never())
      return neverFires();
    if (!count)
      return std::nullopt;
    return exactlyOr(Reason::MayBeEndless, exit, mayRepeat ? withoutNever(count) : count);
  }

private:
  using State = SmallVector<Ref, mostPhis>;
  struct Case {
    Scope scope;
    SmallVector<std::pair<Condition, bool>, 4> outcomes;
    /// The phis in each iteration so far.
    SmallVector<State, 2> history;
  };

  /// Stands for a case in which the test never fires.
  Ref never() { return algebra.constant(countWidth, -1); }

  Ref withoutNever(Ref count) {
    return unlessMissed(exit, Condition::comparison(CmpInst::ICMP_NE, count, never()),
                        exit.mustFire() ? dropNever(count) : count);
  }

  Ref dropNever(Ref count) {
    if (!count->is(Kind::Select))
      return count;
    Ref a = dropNever(count->operand(2));
    Ref b = dropNever(count->operand(3));
    return a == never() ? b
           : b == never()
               ? a
               : algebra.select(count->predicate(), count->operand(0), count->operand(1), a, b);
  }

  Ref evaluate(Ref a, const Case &now) {
    Ref iteration = algebra.constant(countWidth, now.history.size() - 1);
    return algebra.rewrite(a, [&](Ref part) -> std::optional<Ref> {
      if (exit.isInvariant(part))
        return part;
      if (part->loop())
        return now.history.size() == 1 ? part->start() : algebra.valueAt(part, iteration);
      for (auto [orbit, value] : zip(orbits, now.history.back()))
        if (orbit.phi == part)
          return value;
      return std::nullopt;
    });
  }

  static std::optional<bool> outcomeOf(const Condition &test, Case &now) {
    for (const auto &[known, outcome] : now.outcomes)
      if (known.predicate == test.predicate && known.left == test.left && known.right == test.right)
        return outcome;
    if (now.scope.isKnown(test.predicate, test.left, test.right))
      return true;
    if (now.scope.isKnown(CmpInst::getInversePredicate(test.predicate), test.left, test.right))
      return false;
    return std::nullopt;
  }

  /// `a` without its choices. If one is open, this is null and `open` is its comparison. That is
  /// one which `a` is sure to evaluate, so it brings in no poison.
  Ref resolve(Ref a, Case &now, std::optional<Condition> &open) {
    return !a ? nullptr : algebra.rewrite(a, [&](Ref part) -> std::optional<Ref> {
      if (part->loop())
        return part;
      std::optional<Alternative> choice = algebra.asAlternative(part);
      // A divisor keeps what stops it from being 0.
      if (part->is(Kind::UDiv) && !part->operand(1)->constant())
        return part;
      if (!choice)
        return std::nullopt;
      Ref x = resolve(choice->x, now, open);
      Ref y = x ? resolve(choice->y, now, open) : nullptr;
      if (!y)
        return nullptr;
      Condition test = Condition::comparison(choice->predicate, x, y);
      if (std::optional<bool> outcome = outcomeOf(test, now))
        return resolve(*outcome ? choice->ifTrue : choice->ifFalse, now, open);
      open = test;
      return nullptr;
    });
  }

  Ref explore(Case now) {
    for (;;) {
      std::optional<Condition> open;
      Ref left = resolve(evaluate(test.left.expr, now), now, open);
      Ref right = left ? resolve(evaluate(test.right.expr, now), now, open) : nullptr;
      if (!right)
        return open ? split(*open, now) : nullptr;
      Condition stays = Condition::comparison(test.stay, left, right);
      std::optional<bool> outcome = outcomeOf(stays, now);
      if (!outcome)
        return split(stays, now);
      if (!*outcome)
        return algebra.constant(countWidth, now.history.size() - 1);

      State following;
      for (const Orbit &orbit : orbits)
        if (!following.emplace_back(evaluate(orbit.next, now)))
          return nullptr;
      if (!usesCounter && is_contained(now.history, following)) {
        mayRepeat = true;
        return never();
      }
      if (now.history.size() == mostIterationsInCase)
        return nullptr;
      now.history.push_back(following);
    }
  }

  Ref split(const Condition &open, const Case &now) {
    // Another exit may spare the loop a later test that is poison, but not the count.
    auto isDefined = [&](Ref a) { return exit.scope.isDefined(a, firstSides); };
    if (splits++ == mostSplits || (now.history.size() > 1 && !exit.isOnlyWayOut() &&
                                   !(isDefined(open.left) && isDefined(open.right))))
      return nullptr;
    std::array<Ref, 2> counts{};
    for (bool outcome : {true, false}) {
      Case side = now;
      side.outcomes.emplace_back(open, outcome);
      side.scope.assume(Condition::comparison(
          outcome ? open.predicate : CmpInst::getInversePredicate(open.predicate), open.left,
          open.right));
      counts[outcome] = explore(std::move(side));
      if (!counts[outcome])
        return nullptr;
    }
    return algebra.select(open.predicate, open.left, open.right, counts[1], counts[0]);
  }

  Exit &exit;
  Algebra &algebra;
  const Test &test;
  SmallVector<Orbit, mostPhis> orbits;
  std::array<Ref, 2> firstSides{};
  bool usesCounter = false;
  bool mayRepeat = false;
  unsigned splits = 0;
};

} // namespace

std::optional<ExitCount> countByCases(Exit &exit, const Test &test) {
  return Explorer(exit, test).count();
}

} // namespace scevtrack::scev
