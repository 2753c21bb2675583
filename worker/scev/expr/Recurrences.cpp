#include "worker/scev/expr/Algebra.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// C(n, k) modulo 2^width.
///
/// It is n(n-1)...(n-k+1) / k!, but only odd numbers have an inverse. So with k! = 2^t * odd, the
/// product is taken t bits wider, shifted right by t, and multiplied by the inverse of the rest.
Ref binomial(Algebra &algebra, Ref n, unsigned k, unsigned width) {
  unsigned twos = 0;
  APInt odd(width, 1);
  for (unsigned factor = 2; factor <= k; ++factor) {
    twos += countr_zero(factor);
    odd *= factor >> countr_zero(factor);
  }
  Ref wide = algebra.resize(n, Sign::Unsigned, width + twos);
  Ref product = wide;
  for (int64_t less = 1; less < k; ++less)
    product = algebra.multiply(product, algebra.add(wide, -less));
  Ref shifted = algebra.divide(product, APInt::getOneBitSet(width + twos, twos));
  return algebra.scale(algebra.truncate(shifted, width), odd.multiplicativeInverse());
}

} // namespace

Ref Algebra::recurrence(ArrayRef<Ref> operands, const Loop &loop) {
  while (operands.size() > 1 && operands.back()->isZero())
    operands = operands.drop_back();
  if (operands.size() == 1)
    return operands[0];
  return intern(Kind::Recurrence, operands[0]->width(), operands, &places.of(*loop.getHeader()));
}

Ref Algebra::increment(Ref a) { return recurrence(a->operands().drop_front(), *a->loop()); }

Ref Algebra::valueAt(Ref a, Ref iteration) {
  Ref sum = a->start();
  for (unsigned k = 1; k < a->operands().size(); ++k)
    sum = add(sum, multiply(a->operand(k), binomial(*this, iteration, k, a->width())));
  return sum;
}

} // namespace scevtrack::scev
