// for (m = 1; (x & m) == 0; m <<= 1), and while ((x & 1) == 0) x >>= 1, in either direction.
//
// Whether the mask moves or the number does, iteration k looks at the k-th bit from some first one.
// Shift that first bit to the end of the number, and the count is cttz or ctlz. Past the end all
// bits are 0, so a search for a 0 always ends, and a search for a 1 may not.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The loop goes on while a bit of `number` is set, or while it is clear.
struct BitTest {
  Ref number;
  /// Has one bit at most, if this is a BitTest at all.
  Ref mask;
  bool whileSet;
};

std::optional<BitTest> asBitTest(Algebra &algebra, const Test &test) {
  Ref a = test.left.expr;
  const APInt *limit = test.right.expr->constant();
  if (!limit)
    return std::nullopt;
  auto bitOf = [&](Ref number, unsigned index) {
    return algebra.constant(APInt::getOneBitSet(number->width(), index));
  };
  ConstantRange passing = ConstantRange::makeExactICmpRegion(test.stay, *limit);
  ConstantRange negative(APInt::getSignMask(a->width()), APInt::getZero(a->width()));
  if (a->width() > 1 && (passing == negative || passing == negative.inverse()))
    return BitTest{a, bitOf(a, a->width() - 1), passing == negative};

  bool whileSet = !passing.contains(APInt::getZero(a->width()));
  if (a->is(Kind::And))
    return (whileSet ? passing.inverse() : passing).isSingleElement()
               ? std::optional(BitTest{a->operand(0), a->operand(1), whileSet})
               : std::nullopt;

  // `x & 4` is 4 * zext(trunc(x / 4) to i1).
  APInt ifSet(a->width(), 1);
  if (a->is(Kind::Mul) && a->operands().size() == 2 && a->operand(0)->constant()) {
    ifSet = *a->operand(0)->constant();
    a = a->operand(1);
  }
  a = a->is(Kind::ZExt) ? a->operand(0) : a;
  if (passing.contains(ifSet) != whileSet)
    return std::nullopt;
  bool isTopBit = a->is(Kind::UDiv) && a->operand(1) == bitOf(a, a->width() - 1);
  bool isLowBit = a->is(Kind::Trunc) && a->width() == 1;
  if (!isTopBit && !isLowBit)
    return std::nullopt;
  a = isTopBit ? a : a->operand(0);
  if (a->is(Kind::UDiv) && a->operand(1)->constant() && a->operand(1)->constant()->isPowerOf2())
    return BitTest{a->operand(0), a->operand(1), whileSet};
  // An overlong shift is poison, so it does not matter what it would bring in.
  if ((a->is(Kind::LShr) || a->is(Kind::AShr)) && !a->operand(1)->constant())
    return BitTest{a->operand(0), algebra.bitwise(Kind::Pow2, a->operand(1)), whileSet};
  return BitTest{a, bitOf(a, 0), whileSet};
}

/// The index of the one bit in `mask`, or null.
Ref indexOfBit(Algebra &algebra, Ref mask) {
  if (mask->is(Kind::Pow2))
    return mask->operand(0);
  return mask->constant() && mask->constant()->isPowerOf2()
             ? algebra.constant(mask->width(), mask->constant()->logBase2())
             : nullptr;
}

} // namespace

std::optional<ExitCount> countBitScan(Exit &exit, const Test &test) {
  Algebra &algebra = exit.algebra();
  std::optional<BitTest> bit = asBitTest(algebra, test);
  if (!bit || bit->number->width() < 3)
    return std::nullopt;
  auto [moving, fixed] = exit.isInvariant(bit->mask) ? std::pair(bit->number, bit->mask)
                                                     : std::pair(bit->mask, bit->number);
  std::optional<Progression> slide =
      exit.isInvariant(fixed) ? asProgression(exit, moving) : std::nullopt;
  unsigned width = moving->width();
  if (!slide || slide->ratio != algebra.constant(width, 2) || slide->operation == Kind::SDiv)
    return std::nullopt;
  bool maskMoves = !indexOfBit(algebra, fixed);
  Ref index = indexOfBit(algebra, maskMoves ? slide->first : fixed);
  Ref number = maskMoves ? fixed : slide->first;
  bool copiesSign = slide->operation == Kind::AShr;
  if (!index || (maskMoves && copiesSign) || (!index->constant() && !slide->runsOut))
    return std::nullopt;

  bool upwards = maskMoves == (slide->operation == Kind::Mul);
  Ref toTop = algebra.subtract(algebra.constant(width, width - 1), index);
  Ref ahead = !upwards ? algebra.multiply(number, algebra.bitwise(Kind::Pow2, toTop))
              : index->isZero()
                  ? number
                  : algebra.bitwise(copiesSign ? Kind::AShr : Kind::LShr, {number, index});
  Ref sought = bit->whileSet ? algebra.complement(ahead) : ahead;
  Ref count = algebra.bitwise(upwards ? Kind::Cttz : Kind::Ctlz, sought);
  if ((!bit->whileSet || copiesSign) && !slide->runsOut)
    count = unlessMissed(
        exit, Condition::comparison(CmpInst::ICMP_NE, sought, algebra.constant(width, 0)), count);
  return exactlyOr(Reason::MayBeEndless, exit, count);
}

} // namespace scevtrack::scev
