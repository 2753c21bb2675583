// Divisibility. Powers of two survive wrapping; any other divisor needs a proof that there is none.
#include "worker/scev/facts/Scope.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

APInt gcd(const APInt &a, const APInt &b) { return APIntOps::GreatestCommonDivisor(a, b); }

/// Of two divisors of one number, their least common multiple, or the larger if that does not fit.
APInt combineDivisors(const APInt &a, const APInt &b) {
  if (a.isZero() || b.isZero())
    return APInt::getZero(a.getBitWidth());
  bool overflows = false;
  APInt both = a.udiv(gcd(a, b)).umul_ov(b, overflows);
  return overflows ? APIntOps::umax(a, b) : both;
}

/// The operands that the result is one of, or none.
ArrayRef<Ref> alternativesOf(Ref a) {
  if (a->is(Kind::Select))
    return a->operands().drop_front(2);
  return a->kind() >= Kind::UMax && a->kind() <= Kind::UMinSeq ? a->operands() : ArrayRef<Ref>();
}

} // namespace

APInt Scope::guardedDivisor(Ref a) {
  APInt divisor(a->width(), 1);
  anyGuard(a, [&](const Guard &guard) {
    if (guard.isDivisibility && guard.left.expr == a)
      divisor = combineDivisors(divisor, *guard.right.expr->constant());
    return false;
  });
  return divisor;
}

unsigned Scope::zeros(Ref a) {
  if (a->constant())
    return a->constant()->countr_zero();
  if (a->isOversized())
    return 0;
  unsigned count = 0;
  if (a->is(Kind::Opaque)) {
    count = core.factsOf(a->value()).bounds.zeros;
  } else if (a->is(Kind::Mul)) {
    for (Ref operand : a->operands())
      count += zeros(operand);
  } else if (!a->is(Kind::UDiv) && !a->is(Kind::VScale)) {
    count = a->width();
    for (Ref operand : a->is(Kind::Select) ? alternativesOf(a) : a->operands())
      count = count == 0 ? 0 : std::min(count, zeros(operand));
  }
  return std::min(std::max(count, guardedDivisor(a).countr_zero()), a->width());
}

APInt Scope::multiple(Ref a) {
  if (a->constant())
    return *a->constant();
  unsigned width = a->width();
  APInt divisor(width, 1);
  if (a->isOversized())
    return divisor;

  if (a->is(Kind::ZExt)) {
    divisor = multiple(a->operand(0)).zext(width);
  } else if (ArrayRef<Ref> alternatives = alternativesOf(a); !alternatives.empty()) {
    divisor = 0;
    for (Ref alternative : alternatives)
      divisor = gcd(divisor, multiple(alternative));
  } else if (a->is(Kind::Mul) && a->operands().size() == 2 && a->operand(0)->constant()) {
    const APInt &factor = *a->operand(0)->constant();
    bool overflows = factor.isPowerOf2();
    if (!overflows)
      (void)range(a->operand(1), Sign::Unsigned).getUnsignedMax().umul_ov(factor, overflows);
    divisor = overflows ? divisor : factor;
  } else if (a->is(Kind::Add) && a->operand(0)->constant()) {
    auto [base, offset] = algebra.split(a);
    APInt common = gcd(multiple(base), offset.abs());
    if (!common.isPowerOf2() && canMove(range(base, Sign::Unsigned), Sign::Unsigned, offset))
      divisor = common;
  }
  return combineDivisors(combineDivisors(divisor, guardedDivisor(a)), APInt(width, 1) << zeros(a));
}

} // namespace scevtrack::scev
