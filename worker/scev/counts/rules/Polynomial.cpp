// for (i = 0, s = 1; i != 49; i += s, s += 2), and lines that wrap, where all is constant.
//
// Shift the numbers so that those which pass are [0, size). Over the integers, a + bk + c*C(k,2)
// turns once at most, so the first k that takes it out of that interval is found by bisection. If
// the value has by then wrapped into the interval again, the search starts afresh from there.
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr unsigned mostWraps = 32;
constexpr unsigned widest = 256;

/// Integers that are wide enough never to overflow.
struct Parabola {
  APInt a, b, c;

  APInt at(const APInt &k) const { return a + b * k + c * (k * (k - 1)).lshr(1); }

  /// Requires that it is inside at 0, and has left by `horizon` steps after its turn.
  APInt firstOutside(const APInt &size, const APInt &horizon) const {
    APInt inside = APInt::getZero(a.getBitWidth());
    APInt turn = inside;
    if (!c.isZero() && b.isNegative() != c.isNegative())
      turn = APIntOps::RoundingUDiv(b.abs(), c.abs(), APInt::Rounding::UP);
    APInt outside = turn;
    if (at(turn).ult(size)) {
      inside = turn;
      outside = turn + horizon;
    }
    while ((outside - inside).ugt(1)) {
      APInt middle = (inside + outside).lshr(1);
      (at(middle).ult(size) ? inside : outside) = middle;
    }
    return outside;
  }
};

} // namespace

std::optional<ExitCount> countPolynomial(Exit &exit, const Test &test) {
  Ref counter = test.left.expr;
  if (counter->loop() != &exit.counted.loop || counter->operands().size() > 3 ||
      counter->width() > widest)
    return std::nullopt;
  Ref limit = test.right.expr;
  if (ICmpInst::isEquality(test.stay)) {
    counter = exit.algebra().subtract(counter, limit);
    limit = exit.algebra().constant(limit->width(), 0);
  }
  if (!limit->constant() || counter->loop() != &exit.counted.loop ||
      counter->operands().size() > 3 ||
      !all_of(counter->operands(), [](Ref operand) { return operand->constant(); }))
    return std::nullopt;
  ConstantRange passing = ConstantRange::makeExactICmpRegion(test.stay, *limit->constant());
  if (passing.isFullSet())
    return neverFires();

  unsigned width = counter->width();
  unsigned wide = 3 * width + 16;
  APInt size = (passing.getUpper() - passing.getLower()).zext(wide);
  Parabola curve{(*counter->start()->constant() - passing.getLower()).zext(wide),
                 counter->step()->constant()->sext(wide),
                 counter->isAffine() ? APInt::getZero(wide)
                                     : counter->operand(2)->constant()->sext(wide)};
  APInt count = APInt::getZero(wide);
  for (unsigned wraps = 0; curve.a.ult(size); ++wraps) {
    if (wraps == mostWraps)
      return ExitCount::unknown(Reason::MayWrap);
    APInt steps = curve.firstOutside(size, APInt::getOneBitSet(wide, width + 1));
    count += steps;
    curve = {curve.at(steps).trunc(width).zext(wide),
             (curve.b + curve.c * steps).trunc(width).sext(wide), curve.c};
  }
  return exactly(exit.algebra().constant(count.trunc(count.isIntN(width) ? width : 2 * width + 8)));
}

} // namespace scevtrack::scev
