// while (lo < hi) { mid = lo + (hi - lo) / 2; if (...) lo = mid + 1; else hi = mid; }
// while (n > 0)   { if (...) n = n / 2; else n -= n / 2 + 1; }
//
// Whichever way each iteration goes, at most half of the window is left. So the number of bits in
// the first window is a maximum.
#include "worker/scev/counts/Drift.h"
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The values that one or two phis may take together from one iteration.
using Outcome = SmallVector<const Value *, 2>;

/// Follows the selects and phis of the loop's own body, the last first, for all values at once.
bool allOutcomes(const Exit &exit, ArrayRef<Ref> phis,
                 function_ref<bool(const Outcome &)> accepts) {
  Core &core = exit.core();
  SmallVector<Outcome, 8> work;
  auto splitAt = [&](const Outcome &outcome, const Instruction &fork) {
    const auto *merge = dyn_cast<PHINode>(&fork);
    for (unsigned way = 0; way < (merge ? merge->getNumIncomingValues() : 2); ++way) {
      if (merge && !core.contains(exit.counted.loop, merge->getIncomingBlock(way)))
        continue;
      for (const Value *&value : work.emplace_back(outcome)) {
        const auto *phi = dyn_cast<PHINode>(value);
        const auto *select = dyn_cast<SelectInst>(value);
        if (merge && phi && phi->getParent() == fork.getParent())
          value = phi->getIncomingValueForBlock(merge->getIncomingBlock(way));
        else if (!merge && select && select->getCondition() == fork.getOperand(0))
          value = select->getOperand(1 + way);
      }
    }
  };
  Outcome own;
  for (Ref phi : phis)
    own.push_back(asHeaderPhi(exit, phi));
  splitAt(own, *cast<PHINode>(own[0]));

  constexpr unsigned mostOutcomes = 16;
  for (unsigned seen = 0; !work.empty(); ++seen) {
    Outcome outcome = work.pop_back_val();
    const Instruction *last = nullptr;
    for (const Value *value : outcome) {
      core.inputs.read(*value);
      const auto *fork = isa<PHINode, SelectInst>(value) ? cast<Instruction>(value) : nullptr;
      const Place *place = fork ? &core.places.of(*fork->getParent()) : nullptr;
      if (place && place->loop == &exit.counted.loop &&
          (place != &exit.counted.header || !isa<PHINode>(fork)) &&
          (!last || place->level > core.places.of(*last->getParent()).level))
        last = fork;
    }
    if (seen == mostOutcomes || (!last && !accepts(outcome)))
      return false;
    if (last)
      splitAt(outcome, *last);
  }
  return true;
}

ExitCount bitsOf(Algebra &algebra, const APInt &window) {
  return atMost(algebra.constant(32, window.getActiveBits()), Reason::Unsolved);
}

/// The test is on the size of the window itself.
std::optional<ExitCount> boundBySize(Exit &exit, const Test &test, Ref size) {
  Algebra &algebra = exit.algebra();
  SmallVector<Ref, 2> phis;
  collectHeaderPhis(exit, size, phis);
  ConstantRange passing =
      ConstantRange::makeExactICmpRegion(test.stay, *test.right.expr->constant());
  if (phis.empty() || phis.size() > 2 || passing.isEmptySet() || passing.getUnsignedMin().isZero())
    return std::nullopt;
  auto isHalved = [&](const Outcome &outcome) {
    Unfolder unfolder(exit);
    Ref next = algebra.rewrite(size, [&](Ref part) -> std::optional<Ref> {
      if (const Ref *phi = find(phis, part); phi != phis.end())
        return unfolder.unfold(*outcome[phi - phis.begin()], exit.block);
      if (exit.isInvariant(part))
        return part;
      return part->is(Kind::Opaque) || part->is(Kind::PtrToInt) ? std::optional<Ref>(nullptr)
                                                                : std::nullopt;
    });
    if (!next)
      return false;
    auto isHalf = [&](Ref half) {
      return isHalfOf(algebra, half, size, passing.isAllNonNegative());
    };
    Ref taken = algebra.subtract(size, next);
    return isHalf(next) || isHalf(algebra.add(taken, -1)) ||
           (isHalf(taken) && passing.getUnsignedMin().ugt(1));
  };
  if (!allOutcomes(exit, phis, isHalved))
    return std::nullopt;
  narrow(passing, test.left.range, ConstantRange::Unsigned);
  if (Ref start = test.left.expr == phis[0] ? startOfPhi(exit, size) : nullptr)
    narrow(passing,
           ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_ULE,
                                                exit.scope.range(start, Sign::Unsigned)),
           ConstantRange::Unsigned);
  return bitsOf(algebra, passing.getUnsignedMax());
}

/// The test compares the window's two ends, which stay between their first values.
class Window {
public:
  Window(Exit &exit, Predicate stay, Ref low, Ref high)
      : exit(exit), algebra(exit.algebra()), sign(signOf(stay)),
        isClosed(CmpInst::isNonStrictPredicate(stay)), low(low), high(high) {}

  std::optional<ExitCount> bound(bool isRotated) {
    Ref firstLow = startOfPhi(exit, low);
    Ref firstHigh = startOfPhi(exit, high);
    if (!firstLow || !firstHigh)
      return std::nullopt;
    least = lowest(exit.scope.range(firstLow, sign), sign);
    most = highest(exit.scope.range(firstHigh, sign), sign);
    if (rankOf(least, sign).ugt(rankOf(most, sign)) ||
        !allOutcomes(exit, {low, high}, [&](const Outcome &outcome) { return isHalved(outcome); }))
      return std::nullopt;
    // A rotated loop makes its first test in front of itself.
    Predicate stay = isClosed ? Order{sign, true}.notAfter() : Order{sign, true}.before();
    if (isRotated && !exit.scope.isKnown(stay, firstLow, firstHigh))
      return std::nullopt;
    return bitsOf(algebra,
                  ((most - least).zext(most.getBitWidth() + 1) + isClosed).lshr(isRotated));
  }

private:
  bool isHalved(const Outcome &outcome) {
    Unfolder unfolder(exit);
    Ref nextLow = unfolder.unfold(*outcome[0], exit.block);
    Ref nextHigh = nextLow ? unfolder.unfold(*outcome[1], exit.block) : nullptr;
    if (!nextHigh || (nextLow != low && nextHigh != high))
      return false;
    bool rises = nextHigh == high;
    Ref middle = rises ? algebra.add(nextLow, -1) : algebra.add(nextHigh, isClosed ? 1 : 0);
    // A closed window can shrink past the end of the type.
    std::optional<Arithmetic> step = asArithmetic(*outcome[rises ? 0 : 1]);
    bool isFlagged = step && sign == Sign::Signed && (step->flags & Nsw) &&
                     isa<ConstantInt>(step->right) &&
                     cast<ConstantInt>(step->right)->getValue().abs().isOne();
    if (isClosed && !isFlagged &&
        (rises ? rankOf(most, sign).isAllOnes() : rankOf(least, sign).isZero()))
      return false;
    return isMiddle(middle, unfolder.exactDividends);
  }

  bool isMiddle(Ref middle, ArrayRef<Ref> exact) {
    Ref size = algebra.subtract(high, low);
    Ref offset = algebra.subtract(middle, low);
    bool sizeIsSmall =
        !(most - least).isNegative() || (sign == Sign::Signed && is_contained(exact, size));
    if (isHalfOf(algebra, offset, size, sizeIsSmall))
      return true;
    if (least.isNegative() || most.isNegative())
      return false;
    Ref sum = algebra.add(low, high);
    bool sumIsSmall = !(most + most).isNegative() || is_contained(exact, sum);
    return isHalfOf(algebra, middle, sum, sumIsSmall);
  }

  Exit &exit;
  Algebra &algebra;
  const Sign sign;
  const bool isClosed;
  Ref low;
  Ref high;
  APInt least;
  APInt most;
};

} // namespace

std::optional<ExitCount> boundBisection(Exit &exit, const Test &test) {
  Ref a = test.left.expr;
  if (a->width() < 3 || a->isOversized() || a->hasRecurrence())
    return std::nullopt;
  auto phiBehind = [&](const Test::Side &side) -> Ref {
    const PHINode *phi = side.value ? counterOf(exit, *side.value) : nullptr;
    return phi && phi->getType()->isIntegerTy() ? exit.core().factsOf(*phi).expr : nullptr;
  };
  Ref left = phiBehind(test.left);
  if (test.right.expr->constant())
    return boundBySize(exit, test, left ? left : a);
  Ref right = left && ICmpInst::isRelational(test.stay) ? phiBehind(test.right) : nullptr;
  bool isRotated = left != a;
  if (!right || right == left || isRotated != (right != test.right.expr))
    return std::nullopt;
  if (!Order::of(test.stay).rises)
    std::swap(left, right);
  return Window(exit, test.stay, left, right).bound(isRotated);
}

} // namespace scevtrack::scev
