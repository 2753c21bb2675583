#include "worker/scev/expr/Algebra.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr size_t highestDegree = 6;

bool canMultiplyOut(Ref a, Ref b) {
  return a->loop() == b->loop() &&
         a->operands().size() + b->operands().size() - 2 <= highestDegree &&
         a->size() * b->size() <= Expr::mostNodes;
}

} // namespace

Ref Algebra::product(const APInt &coefficient, ArrayRef<Ref> factors) {
  if (coefficient.isOne())
    return factors.size() == 1 ? factors[0] : intern(Kind::Mul, coefficient.getBitWidth(), factors);
  SmallVector<Ref, 4> operands{constant(coefficient)};
  append_range(operands, factors);
  return intern(Kind::Mul, coefficient.getBitWidth(), operands);
}

Ref Algebra::multiply(Ref a, Ref b) {
  if (a->level() > b->level())
    std::swap(a, b);
  if (a->constant())
    return scale(b, *a->constant());
  if (b->constant())
    return scale(a, *b->constant());

  // x * {a,+,b} = {x*a,+,x*b}, where x is defined before the loop.
  if (b->loop() && a->isDefinedBefore(b->header())) {
    SmallVector<Ref, 3> operands;
    for (Ref operand : b->operands())
      operands.push_back(multiply(a, operand));
    return recurrence(operands, *b->loop());
  }
  if (b->loop() && canMultiplyOut(a, b))
    return multiplyRecurrences(a, b);

  APInt coefficient(a->width(), 1);
  SmallVector<Ref, 4> factors;
  for (Ref side : {a, b})
    for (Ref factor : side->is(Kind::Mul) ? side->operands() : side) {
      if (factor->constant())
        coefficient *= *factor->constant();
      else
        factors.push_back(factor);
    }
  if (coefficient.isZero())
    return constant(coefficient);
  sort(factors);
  return product(coefficient, factors);
}

/// The product starts at f(0)g(0), and gains (f + Δf)Δg + gΔf, which is of lower degree.
Ref Algebra::multiplyRecurrences(Ref a, Ref b) {
  Ref gain = add(multiply(add(a, increment(a)), increment(b)), multiply(b, increment(a)));
  SmallVector<Ref, 4> operands{multiply(a->start(), b->start())};
  if (gain->loop() == a->loop()) {
    append_range(operands, gain->operands());
  } else if (gain->isDefinedBefore(a->header())) {
    operands.push_back(gain);
  } else { // Its own parts were too large to multiply out.
    std::array factors{a, b};
    sort(factors);
    return product(APInt(a->width(), 1), factors);
  }
  return recurrence(operands, *a->loop());
}

Ref Algebra::divide(Ref a, Ref b) {
  if (b->isOne() || a->isZero())
    return a;
  if (const APInt *divisor = b->constant(); divisor && !divisor->isZero()) {
    if (a->constant())
      return constant(a->constant()->udiv(*divisor));
    // (x / c) / d = x / (c * d)
    if (a->is(Kind::UDiv) && a->operand(1)->constant()) {
      bool overflows = false;
      APInt both = a->operand(1)->constant()->umul_ov(*divisor, overflows);
      return overflows ? constant(a->width(), 0) : divide(a->operand(0), both);
    }
  }
  return intern(Kind::UDiv, a->width(), {a, b});
}

} // namespace scevtrack::scev
