// for (x = a; x != 0; x &= x - 1), and the other ways to clear the lowest or the highest bit.
//
// Each iteration takes away one bit, so the count is ctpop(a).
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

bool clearsOneBit(Algebra &algebra, Ref x, Ref next) {
  if (next == algebra.bitwise(Kind::And, {x, algebra.add(x, -1)}))
    return true;
  Ref top = algebra.constant(x->width(), x->width() - 1);
  std::array bits{
      algebra.bitwise(Kind::And, {x, algebra.negate(x)}),
      algebra.bitwise(Kind::Pow2, algebra.bitwise(Kind::Cttz, x)),
      algebra.bitwise(Kind::Pow2, algebra.subtract(top, algebra.bitwise(Kind::Ctlz, x))),
  };
  return any_of(bits, [&](Ref bit) {
    return next == algebra.subtract(x, bit) || next == algebra.bitwise(Kind::Xor, {x, bit}) ||
           next == algebra.bitwise(Kind::And, {x, algebra.complement(bit)});
  });
}

} // namespace

std::optional<ExitCount> countClearedBits(Exit &exit, const Test &test) {
  Algebra &algebra = exit.algebra();
  const APInt *limit = test.right.expr->constant();
  std::optional<Orbit> orbit = limit ? orbitOfTested(exit, test.left.expr) : std::nullopt;
  if (!orbit)
    return std::nullopt;
  ConstantRange passing = ConstantRange::makeExactICmpRegion(test.stay, *limit);
  Ref x = orbit->phi;
  Ref first = orbit->start;
  // x |= x + 1 sets the lowest 0, until all are ones.
  if (orbit->next == algebra.bitwise(Kind::Or, {x, algebra.add(x, 1)})) {
    first = algebra.complement(first);
    passing = passing.binaryNot();
  } else if (!clearsOneBit(algebra, x, orbit->next)) {
    return std::nullopt;
  }
  // Clearing bits keeps a positive number from turning negative.
  bool whilePositive = passing.getUpper().isMinSignedValue();
  if (!passing.getLower().isOne() || (!passing.getUpper().isZero() && !whilePositive) ||
      passing.isFullSet())
    return std::nullopt;
  Ref count = algebra.bitwise(Kind::Ctpop, first);
  Condition firstTest = Condition::comparison(test.stay, orbit->start, test.right.expr);
  // The next value of a number that is not 0 has a bit less.
  APInt most(32, x->width() - (test.left.expr != x));
  return exactly(exit, whilePositive ? afterFirstPass(exit, firstTest, count) : count, most);
}

} // namespace scevtrack::scev
