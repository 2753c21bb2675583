// Proves comparisons from ranges, from minima and maxima, and from one guard at a time.
#include "worker/scev/facts/Scope.h"

#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// An expression read as an integer.
struct Number {
  Ref expr;
  Sign sign;
};

/// Visits the leaves that make `a` poison if they are.
bool anyStrictLeaf(Ref a, function_ref<bool(Ref)> visit) {
  if (a->is(Kind::Opaque) || a->loop())
    return visit(a) || (a->loop() && anyStrictLeaf(a->start(), visit));
  size_t strict = a->is(Kind::UMinSeq) ? 1 : a->is(Kind::Select) ? 2 : a->operands().size();
  return !a->isOversized() && any_of(a->operands().take_front(strict),
                                     [&](Ref operand) { return anyStrictLeaf(operand, visit); });
}

} // namespace

class Scope::Prover {
public:
  explicit Prover(Scope &scope) : scope(scope), algebra(scope.algebra) {}

  bool differ(Ref a, Ref b) {
    Ref difference = algebra.subtract(a, b);
    if (!scope.range(difference, Sign::Unsigned).contains(APInt::getZero(a->width())))
      return true;
    Ref opposite = algebra.negate(difference);
    Ref base = algebra.split(difference).core;
    Ref oppositeBase = algebra.split(opposite).core;
    return scope.anyGuard(difference, [&](const Guard &guard) {
      if (CmpInst::isTrueWhenEqual(guard.predicate) || guard.left.expr->width() != a->width())
        return false;
      bool mayMatch = guard.right.core ? base->operands().size() > 1
                                       : guard.left.core == base || guard.left.core == oppositeBase;
      Ref known = mayMatch ? algebra.subtract(guard.left.expr, guard.right.expr) : nullptr;
      return known == difference || known == opposite;
    });
  }

  /// Whether a + margin <= b, as integers.
  bool precedes(Sign sign, Ref a, Ref b, int margin) {
    if (a == b)
      return margin == 0;
    APInt most = highest(scope.range(a, sign), sign);
    APInt least = lowest(scope.range(b, sign), sign);
    if ((sign == Sign::Signed ? most.slt(least) : most.ult(least)) ||
        (margin == 0 && most == least))
      return true;
    if (a->constant() && b->constant())
      return false;
    if (std::optional<int64_t> gap = distance({a, sign}, {b, sign}))
      return *gap >= margin;
    return followsFromGuard({a, sign}, {b, sign}, margin) ||
           followsFromOperands(sign, a, b, margin);
  }

private:
  bool followsFromOperands(Sign sign, Ref a, Ref b, int margin) {
    if (budget == 0)
      return false;
    --budget;
    // Sign extension keeps both orders, and zero extension makes both the unsigned one.
    if (a->isExtension() && b->is(a->kind()) && a->operand(0)->width() == b->operand(0)->width())
      return precedes(a->is(Kind::ZExt) ? Sign::Unsigned : sign, a->operand(0), b->operand(0),
                      margin);
    auto below = [&](Ref part) { return precedes(sign, part, b, margin); };
    auto above = [&](Ref part) { return precedes(sign, a, part, margin); };
    return (b->is(maximumKind(sign)) && any_of(b->operands(), above)) ||
           (a->is(minimumKind(sign)) && any_of(a->operands(), below)) ||
           (a->is(maximumKind(sign)) && all_of(a->operands(), below)) ||
           (b->is(minimumKind(sign)) && all_of(b->operands(), above));
  }

  /// From x + m <= y, with a = x + c and b = y + d.
  bool followsFromGuard(Number a, Number b, int margin) {
    // A guard on one side alone has already gone into its range.
    if (a.expr->constant() || b.expr->constant())
      return false;
    Ref aRoot = rootOf(a.expr);
    Ref bRoot = rootOf(b.expr);
    return scope.anyGuard(aRoot->level() > bRoot->level() ? aRoot : bRoot, [&](const Guard &guard) {
      if (!guard.left.core || !guard.right.core || guard.predicate == CmpInst::ICMP_NE)
        return false;
      Predicate predicate = guard.predicate;
      const Guard::Side *x = &guard.left;
      const Guard::Side *y = &guard.right;
      if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate) ||
          (predicate == CmpInst::ICMP_EQ && rootOf(x->core) != aRoot))
        std::swap(x, y);
      if (rootOf(x->core) != aRoot || rootOf(y->core) != bRoot)
        return false;
      Sign sign = predicate == CmpInst::ICMP_EQ ? a.sign : signOf(predicate);
      std::optional<int64_t> c = distance({x->expr, sign}, a);
      std::optional<int64_t> d = c ? distance({y->expr, sign}, b) : std::nullopt;
      return c && d && *c + margin <= *d + CmpInst::isStrictPredicate(predicate);
    });
  }

  /// What is left without constant terms and extensions.
  Ref rootOf(Ref a) {
    for (a = algebra.split(a).core; a->isExtension();)
      a = algebra.split(a->operand(0)).core;
    return a;
  }

  /// The integer `to - from`, if that is a small constant.
  std::optional<int64_t> distance(Number from, Number to) {
    auto [fromCore, fromOffset] = algebra.split(from.expr);
    auto [toCore, toOffset] = algebra.split(to.expr);
    if (fromCore == toCore) {
      bool sameReading =
          from.sign == to.sign || scope.range(from.expr, from.sign).isAllNonNegative();
      return sameReading ? exactSum({from.expr, to.sign}, toOffset - fromOffset) : std::nullopt;
    }
    if (toCore->isExtension() &&
        (!fromCore->isExtension() || to.expr->width() >= from.expr->width()))
      return distanceThrough(from, {toCore, to.sign}, toOffset);
    std::optional<int64_t> back = fromCore->isExtension()
                                      ? distanceThrough(to, {fromCore, from.sign}, fromOffset)
                                      : std::nullopt;
    return back ? std::optional(-*back) : std::nullopt;
  }

  /// The distance to `extension + offset`, by way of the extension's operand.
  std::optional<int64_t> distanceThrough(Number from, Number extension, const APInt &offset) {
    Number inner{extension.expr->operand(0), extension.expr->castSign()};
    if (inner.sign == Sign::Signed && extension.sign == Sign::Unsigned &&
        !scope.range(inner.expr, Sign::Signed).isAllNonNegative())
      return std::nullopt;
    std::optional<int64_t> first = distance(from, inner);
    std::optional<int64_t> second = first ? exactSum(extension, offset) : std::nullopt;
    return first && second ? std::optional(*first + *second) : std::nullopt;
  }

  /// `offset` as a signed number, if it is small and adding it to `a` does not wrap.
  std::optional<int64_t> exactSum(Number a, const APInt &offset) {
    if (offset.isZero())
      return 0;
    if (!offset.isSignedIntN(32) || !canMove(scope.range(a.expr, a.sign), a.sign, offset))
      return std::nullopt;
    return offset.getSExtValue();
  }

  Scope &scope;
  Algebra &algebra;
  unsigned budget = 8;
};

bool Scope::isKnown(Predicate predicate, Ref a, Ref b) {
  if (a->constant() && b->constant())
    return ICmpInst::compare(*a->constant(), *b->constant(), predicate);
  if (a->isOversized() || b->isOversized())
    return false;
  if (predicate == CmpInst::ICMP_EQ)
    return range(algebra.subtract(a, b), Sign::Unsigned).getUnsignedMax().isZero();
  Prover prover(*this);
  if (predicate == CmpInst::ICMP_NE)
    return prover.differ(a, b);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    std::swap(a, b);
  return prover.precedes(signOf(predicate), a, b, CmpInst::isStrictPredicate(predicate));
}

Ref Scope::decide(Ref a) {
  return algebra.rewrite(a, [&](Ref part) -> std::optional<Ref> {
    std::optional<Alternative> choice = algebra.asAlternative(part);
    Ref x = choice ? decide(choice->x) : nullptr;
    Ref y = x ? decide(choice->y) : nullptr;
    if (y && isKnown(choice->predicate, x, y))
      return decide(choice->ifTrue);
    // Where a minimum's operands are equal, either will do.
    if (y && isKnown(part->isExtreme() && !part->is(Kind::UMinSeq)
                         ? CmpInst::getSwappedPredicate(choice->predicate)
                         : CmpInst::getInversePredicate(choice->predicate),
                     x, y))
      return decide(choice->ifFalse);
    return std::nullopt;
  });
}

bool Scope::isDefined(Ref a, ArrayRef<Ref> defined) {
  if (a->isOversized())
    return false;
  auto isPartOf = [&](Ref whole) {
    return anyStrictLeaf(whole, [&](Ref leaf) { return leaf == a; });
  };
  if ((a->is(Kind::Opaque) || a->loop()) &&
      ((!a->loop() && isDeclaredDefined(a->value())) || any_of(defined, isPartOf) ||
       anyGuard(a, [&](const Guard &guard) {
         return isPartOf(guard.left.expr) || isPartOf(guard.right.expr);
       })))
    return true;
  return !a->is(Kind::Opaque) &&
         all_of(a->operands(), [&](Ref operand) { return isDefined(operand, defined); });
}

} // namespace scevtrack::scev
