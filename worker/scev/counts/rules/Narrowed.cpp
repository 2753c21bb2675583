// for (uint8_t i = a; (int)i < b; ++i)
//
// If the bound fits the counter's own type, the comparison can be made there, with no need to know
// whether the counter wraps. Zero extension makes any order unsigned; sign extension keeps both.
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {

std::optional<ExitCount> countNarrowed(Exit &exit, const Test &test) {
  Ref wide = test.left.expr;
  if (!wide->isExtension() || exit.isInvariant(wide))
    return std::nullopt;
  Sign sign = wide->castSign();
  Ref counter = wide->operand(0);
  unsigned width = counter->width();
  ConstantRange bounds = exit.scope.range(test.right.expr, sign);
  narrow(bounds, test.right.range, preferring(sign));
  auto fits = [&] {
    return (sign == Sign::Signed ? bounds.getMinSignedBits() : bounds.getActiveBits()) <= width;
  };
  // In a loop that must end, the bound is one at which the test can fire.
  if (!fits() && exit.isInvariant(test.right.expr) && exit.mustFire()) {
    Predicate fires = CmpInst::getSwappedPredicate(CmpInst::getInversePredicate(test.stay));
    narrow(bounds, ConstantRange::makeAllowedICmpRegion(fires, test.left.range), preferring(sign));
  }
  if (!fits())
    return std::nullopt;
  Test narrowed{sign == Sign::Signed ? test.stay : ICmpInst::getUnsignedPredicate(test.stay),
                {counter, test.left.range.truncate(width)},
                {exit.algebra().truncate(test.right.expr, width), bounds.truncate(width)}};
  return counter->hasRecurrence() ? applyRules(exit, narrowed) : countTest(exit, narrowed);
}

} // namespace scevtrack::scev
